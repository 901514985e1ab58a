#pragma once

#include <optional>

#include "devices/cpu/numeric/convert.h"
#include "spec/matrix.h"

namespace tilecheck::cpu {

// result = addend + a * b, all row-major and tightly packed, and of any component types. The result
// overlaps nothing. Integer sums wrap.
//
// Every product of the device is this one: a wave's vectors are the columns of `b`, and an outer
// product has a K of 1. It is called from many threads, and allocates only while its scratch grows.
void multiply(MutableElements result, Elements a, Elements b, const std::optional<Elements>& addend,
              ProductShape shape, const Arithmetic& arithmetic);

}  // namespace tilecheck::cpu
