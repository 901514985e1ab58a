#pragma once

#include <cstddef>
#include <cstdint>

#include "program/program.h"

namespace tilecheck::cpu {

// Applies one op to `count` consecutive scalars of each operand; unused operands are null. Nothing
// is aligned, the result overlaps no operand, and `count` is often 1 or the wave size. Idle lanes
// hold arbitrary bits, so no input may trap.
using ElementwiseFunction = void (*)(std::uint8_t* result, const std::uint8_t* a,
                                     const std::uint8_t* b, const std::uint8_t* c,
                                     std::size_t count);

// For an op that `is_elementwise`, or for Select with one Bool in `a` per element, where `operand`
// is the type that is selected. Null if the op does not take these types.
ElementwiseFunction elementwise_function(program::Op op, program::Scalar operand,
                                         program::Scalar result);

}  // namespace tilecheck::cpu
