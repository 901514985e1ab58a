#include "devices/cpu/numeric/plain.h"
#include "devices/cpu/numeric/tuned.h"

namespace tilecheck::cpu {
namespace {

const TunedKernels* fastest() {
  static const std::vector<TunedKernels> kKernels = tuned_kernels();
  return kKernels.empty() ? nullptr : kKernels.data();
}

}  // namespace

void convert(MutableElements to, Elements from, std::size_t count, const Arithmetic& arithmetic) {
  const TunedKernels* tuned = fastest();
  if (tuned != nullptr && tuned->convert(to, from, count, arithmetic)) return;
  plain::convert(to, from, count, arithmetic);
}

void add(MutableElements total, const std::uint8_t* addend, std::size_t count,
         const Arithmetic& arithmetic) {
  const TunedKernels* tuned = fastest();
  if (tuned != nullptr && tuned->add(total, addend, count, arithmetic)) return;
  plain::add(total, addend, count, arithmetic);
}

void multiply(MutableElements result, Elements a, Elements b, const std::optional<Elements>& addend,
              ProductShape shape, const Arithmetic& arithmetic) {
  const TunedKernels* tuned = fastest();
  if (tuned != nullptr && tuned->multiply(result, a, b, addend, shape, arithmetic)) return;
  plain::multiply(result, a, b, addend, shape, arithmetic);
}

ElementwiseFunction elementwise_function(program::Op op, program::Scalar operand,
                                         program::Scalar result) {
  const ElementwiseFunction general = plain::elementwise_function(op, operand, result);
  const TunedKernels* tuned = fastest();
  if (general == nullptr || tuned == nullptr) return general;
  const ElementwiseFunction quick = tuned->elementwise_function(op, operand, result);
  return quick != nullptr ? quick : general;
}

}  // namespace tilecheck::cpu
