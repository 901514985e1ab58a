#pragma once

#include <cstdint>
#include <optional>

#include "oracle/number.h"
#include "spec/component_type.h"

// Matrix hardware cuts a block of terms to one exponent before it adds them. docs/judgement.md
// derives what that can lose.
namespace tilecheck::oracle {

// The fewest bits that any hardware keeps below that exponent. None for types that have no such
// hardware.
std::optional<std::int32_t> alignment_bits(ComponentType a, ComponentType b, ComponentType sum);

// The terms of one sum. The three sizes are upper bounds.
struct AlignedTerms {
  std::uint32_t count = 0;  // Of those that are not zero.
  bool has_products = false;
  std::optional<std::int32_t> quantum;  // All are multiples of 2^quantum, if no operand can change.
  bool has_sign_bit = false;            // In any term, even a zero.
  Number reach;                         // No partial sum is larger.
  // These two count a subnormal factor as the least normal number, as the hardware's exponents do.
  Number nominal_reach;
  Number nominal_magnitude;  // Of all terms together.
  bool cancels = false;      // The total is zero.
};

// How far from the exact total such an adder can end, if it keeps its sums in `working`.
Number alignment_error(const AlignedTerms& terms, std::int32_t bits, ComponentType working);

}  // namespace tilecheck::oracle
