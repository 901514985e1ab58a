#include "oracle/aligned.h"

#include <algorithm>

#include "oracle/acceptable.h"
#include "oracle/sum.h"

namespace tilecheck::oracle {
namespace {

using enum ComponentType;

constexpr std::int32_t kBitsOfHalves = 23;
constexpr std::int32_t kBitsOfFp8 = 13;

Number power(std::int32_t exponent) {
  return {false, 1, exponent};
}

// To eight bits, so that bounds of very different sizes can still be added.
Number rounded_up(const Number& value) {
  if (value.is_zero()) return value;
  const std::int32_t excess = std::max(value.top() - value.exponent() - 8, 0);
  return {false, (value.magnitude() >> excess) + (excess > 0 ? 1 : 0), value.exponent() + excess};
}

Number upper_sum(const Number& a, const Number& b) {
  const Number& large = std::max(a, b);
  const Number& small = std::min(a, b);
  if (small.is_zero()) return large;
  return rounded_up(large) + std::max(rounded_up(small), power(large.top() - 16));
}

// Whether no cut to this many bits, and no rounding to `working`, loses anything.
bool is_on_grid(const AlignedTerms& terms, std::int32_t bits, ComponentType working) {
  const Number finest =
      may_flush_subnormals(working) ? smallest_normal(working) : smallest_positive(working);
  return terms.quantum && *terms.quantum >= finest.exponent() &&
         terms.nominal_reach.top() - 1 - bits <= *terms.quantum &&
         terms.reach.top() - precision(working) <= *terms.quantum;
}

// Every F16 accumulator rounds to nearest. That undoes a small error wherever the partial sum is
// not zero. None if the errors may be too large for that.
std::optional<Number> residue_in_f16(const AlignedTerms& terms) {
  const Number residue = terms.nominal_magnitude.scaled(-kBitsOfHalves);
  const std::int32_t least_unit =
      std::max(*terms.quantum - precision(F16), smallest_positive(F16).exponent());
  if (residue >= power(least_unit - 1)) return std::nullopt;
  return terms.cancels ? residue : Number();
}

}  // namespace

std::optional<std::int32_t> alignment_bits(ComponentType a, ComponentType b, ComponentType sum) {
  if (a == BFloat16 && b == BFloat16 && (sum == BFloat16 || sum == F32)) return kBitsOfHalves;
  const auto is_short = [](ComponentType type) { return type == F16 || is_fp8(type); };
  if (!is_short(a) || !is_short(b) || (sum != F16 && sum != F32)) return std::nullopt;
  return is_fp8(a) || is_fp8(b) ? kBitsOfFp8 : kBitsOfHalves;
}

Number alignment_error(const AlignedTerms& terms, std::int32_t bits, ComponentType working) {
  if (terms.count == 0) return {};
  if (is_on_grid(terms, bits, working)) {
    // Only the adder that inverts terms is left, and it has 23 bits even for FP8.
    if (!terms.has_sign_bit || !terms.has_products) return {};
    if (const auto residue = working == F16 ? residue_in_f16(terms) : std::nullopt) return *residue;
    bits = kBitsOfHalves;
  }
  const std::int32_t digits = std::min(precision(working), bits + 1);
  const Number least_normal = smallest_normal(working);
  // An accumulator of F32 rounds by no more than a cut, and the first block has nothing to cut.
  const std::uint32_t roundings = terms.count - (digits > bits ? 1 : 0);
  for (std::int32_t top = std::max(terms.reach.top(), least_normal.top());; ++top) {
    const std::int32_t grid = std::max(top, terms.nominal_reach.top()) - 1 - bits;
    Number error = upper_sum({false, 2 * terms.count, grid}, {false, roundings, top - digits});
    // A sum that is one unit short of the least normal number may be flushed.
    if (may_flush_subnormals(working) &&
        (!terms.quantum || power(*terms.quantum) < upper_sum(least_normal, error))) {
      error = upper_sum(error, least_normal * terms.count);
    }
    if (upper_sum(terms.reach, error).top() <= top || top > largest(working).top()) return error;
  }
}

}  // namespace tilecheck::oracle
