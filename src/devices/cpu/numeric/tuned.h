#pragma once

#include <string_view>
#include <vector>

#include "devices/cpu/numeric/elementwise.h"
#include "devices/cpu/numeric/product.h"

namespace tilecheck::cpu {

// The common calls, for one SIMD instruction set. Each gives the bits of the plain path, or
// declines (false or null) having written nothing.
struct TunedKernels {
  std::string_view target;
  bool (*convert)(MutableElements to, Elements from, std::size_t count, const Arithmetic&);
  bool (*add)(MutableElements total, const std::uint8_t* addend, std::size_t count,
              const Arithmetic&);
  bool (*multiply)(MutableElements result, Elements a, Elements b, const std::optional<Elements>&,
                   ProductShape, const Arithmetic&);
  ElementwiseFunction (*elementwise_function)(program::Op, program::Scalar operand,
                                              program::Scalar result);
};

// Those that this build has and this processor can run, the fastest first.
std::vector<TunedKernels> tuned_kernels();

}  // namespace tilecheck::cpu
