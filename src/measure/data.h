#pragma once

#include <cstdint>

#include "cases/data/operands.h"

namespace tilecheck::measure {

// Each shows another part of an adder. Integers have only one kind of data.
enum class Flavour : std::uint8_t {
  Narrow,      // Like weights and activations.
  Wide,        // Small terms lose bits beside large ones.
  Cancelling,  // Neighbouring terms cancel, and lay the low bits of the others bare.
  Swamping,    // So large ones cancel that even F64 shows the order of the rest.
  Tiny,        // Sums among the result's subnormals.
  Subnormal,   // Subnormal factors times large ones.
  Sparse,      // Zeros of both signs.
  Huge,        // Sums around the result's largest value.
  NonFinite,
};

inline constexpr std::uint32_t kFlavours = 9;

oracle::Product draw_operands(Random& random, const cases::OperandRequest& request,
                              Flavour flavour);

// Numbers of type `from` all over the range of `to` and beyond it, with ties and specials.
oracle::Matrix draw_for_conversion(Random& random, ComponentType from, ComponentType to,
                                   Shape shape);

}  // namespace tilecheck::measure
