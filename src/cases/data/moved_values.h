#pragma once

#include <cstdint>
#include <string_view>

#include "oracle/acceptable.h"
#include "support/random.h"

// Data for operations that move elements and must not change them.
namespace tilecheck::cases {

enum class Values : std::uint8_t {
  Distinct,
  // Zeros, subnormals, limits, infinities and NaNs among distinct values. An 8-bit type has as many
  // of its codes as fit.
  Special,
};

std::string_view name(Values values);

oracle::Matrix moved_values(Random& random, ComponentType type, Shape shape, Values values);

// The same bits, except that a NaN may become another: a device may hold an element in a wider
// type.
oracle::AcceptableMatrix unchanged(const oracle::Matrix& matrix);

}  // namespace tilecheck::cases
