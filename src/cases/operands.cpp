#include "cases/operands.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <vector>

#include "cases/values.h"
#include "support/ids.h"

namespace tilecheck::cases {
namespace {

using oracle::Matrix;
using oracle::Number;

// The values that all of some types hold: whole numbers, times a power of two if all are floats.
struct Domain {
  std::uint64_t limit = ~std::uint64_t{0};
  bool has_sign = true;
  bool has_extra_negative = true;  // -(limit + 1), as in two's complement.
  std::int32_t least_exponent = -1022;
  std::int32_t top = 1024;

  void restrict_to(ComponentType type) {
    limit = std::min(limit, whole_limit(type));
    has_sign = has_sign && !is_unsigned(type);
    has_extra_negative = has_extra_negative && !is_float(type);
    least_exponent = std::max(least_exponent, oracle::smallest_normal(type).exponent());
    // F8_E4M3FN's last binade is not full.
    top = std::min(top, is_float(type) ? oracle::largest(type).top() - 1 : 0);
  }
  // The largest magnitude.
  std::uint64_t reach() const { return limit + (has_sign && has_extra_negative ? 1 : 0); }
  std::int32_t most_exponent(std::uint64_t magnitude) const {
    return std::max(0, top - static_cast<std::int32_t>(std::bit_width(magnitude)));
  }
};

// How one operand is drawn, along K: A by rows, and B by columns.
struct Side {
  ComponentType type = ComponentType::F32;
  Domain domain;
  std::uint64_t most = 1;
  std::uint32_t terms = 0;  // How many elements of a line may be other than zero.
  std::vector<std::int32_t> exponents;
};

std::uint64_t square_root(std::uint64_t value) {
  std::uint64_t root = 0;
  for (std::uint64_t bit = std::uint64_t{1} << 31; bit != 0; bit >>= 1) {
    if ((root | bit) * (root | bit) <= value) root |= bit;
  }
  return root;
}

Number draw(Random& random, const Domain& domain, std::uint64_t magnitude, bool negative,
            std::int32_t exponent) {
  // A range of one or two values needs zero too, or it says little about where an element lies.
  const bool few = magnitude < 3;
  const std::uint64_t drawn = few ? random.below(magnitude + 1) : 1 + random.below(magnitude);
  negative = negative && domain.has_sign && drawn != 0;
  return {negative, negative ? drawn : std::min(drawn, domain.limit), exponent};
}

Matrix draw_lines(Random& random, const Side& side, std::uint32_t length, bool extreme) {
  const auto lines = static_cast<std::uint32_t>(side.exponents.size());
  Matrix matrix = oracle::filled(side.type, {lines, length}, 0);
  // Sparse lines take turns through one order, so that together they reach every k.
  const std::vector<std::uint32_t> order = shuffled(random, length);
  for (std::uint32_t line = 0; line < lines; ++line) {
    const std::int32_t exponent = side.exponents[line];
    const bool downward = side.domain.has_sign && random.below(2) == 0;
    const Number end(downward, downward ? side.most : std::min(side.most, side.domain.limit),
                     exponent);
    for (std::uint32_t term = 0; term < side.terms; ++term) {
      const bool at_end = extreme && random.below(8) != 0;
      matrix.set(
          {line, order[(line * side.terms + term) % length]},
          at_end ? end : draw(random, side.domain, side.most, random.below(2) == 0, exponent));
    }
  }
  return matrix;
}

// Shares `room`, the bound on a sum's magnitude, between two factors and the number of terms.
void share_evenly(Side& a, Side& b, std::uint64_t room) {
  a.terms = static_cast<std::uint32_t>(std::clamp<std::uint64_t>(room / 4, 1, a.terms));
  const std::uint64_t each = room / a.terms;
  b.most = std::min(b.domain.reach(), each / std::min(a.domain.reach(), square_root(each)));
  a.most = std::min(a.domain.reach(), each / b.most);
}

void favour(Side& wide, Side& other, std::uint64_t room) {
  wide.most = std::min(wide.domain.reach(), room);
  other.terms = static_cast<std::uint32_t>(std::min<std::uint64_t>(room / wide.most, other.terms));
  other.most = std::min(other.domain.reach(), room / wide.most / other.terms);
}

// Each side takes half of the result's range of exponents.
void scale(Random& random, Side& side, const Domain& result) {
  const std::int32_t least = std::max(side.domain.least_exponent, result.least_exponent / 2);
  const std::int32_t most =
      std::min(side.domain.most_exponent(side.most), result.most_exponent(result.limit) / 2);
  for (std::int32_t& exponent : side.exponents) {
    exponent = static_cast<std::int32_t>(random.between(least, most));
  }
}

Domain sum_domain(const OperandRequest& request) {
  using enum ComponentType;
  const auto [a, b, result] = request.types;
  Domain domain;
  domain.restrict_to(result);
  // The specification does not say in which type floats are added on their way to an integer.
  for (const ComponentType operand : {a, b}) {
    if (is_float(operand) && !is_float(result))
      domain.limit = std::min(domain.limit, whole_limit(F16));
  }
  if (is_float(result) && request.style == Style::Dense) {
    domain.limit =
        std::min(domain.limit, whole_limit(a == BFloat16 || b == BFloat16 ? BFloat16 : F16));
  }
  return domain;
}

// Nor does it say whether an operand is first converted to the result's type, so the values of a
// float, and of a wider integer, are those that both types hold.
Side side_of(ComponentType type, ComponentType result, std::uint32_t lines, std::uint32_t length) {
  Side side{.type = type, .terms = length, .exponents = std::vector<std::int32_t>(lines)};
  side.domain.restrict_to(type);
  side.domain.has_sign = side.domain.has_sign && !is_unsigned(result);
  if (is_float(type) || size_of(type) >= size_of(result)) side.domain.restrict_to(result);
  return side;
}

}  // namespace

std::string_view name(Style style) {
  constexpr std::array kNames = {"dense", "wide_a", "wide_b", "extreme"};
  return kNames.at(index_of(style));
}

std::string name(const caps::ProductTypes& types) {
  return fmt::format("{}_{}_{}", name(types.a), name(types.b), name(types.accumulator));
}

oracle::Product exact_operands(Random& random, const OperandRequest& request) {
  const auto [m, k, n] = request.shape;
  const ComponentType result = request.types.accumulator;
  const Domain sums = sum_domain(request);
  Side a = side_of(request.types.a, result, m, k);
  Side b = side_of(request.types.b, result, n, k);
  if (request.a_also_in) a.domain.restrict_to(*request.a_also_in);

  const std::uint64_t addend_most =
      request.with_addend ? divide_up<std::uint64_t>(sums.limit / 2, 2) : 0;
  const std::uint64_t room = sums.limit - addend_most;
  if (request.style == Style::WideA || request.style == Style::WideB) {
    request.style == Style::WideA ? favour(a, b, room) : favour(b, a, room);
    scale(random, a, sums);
    scale(random, b, sums);
  } else {
    share_evenly(a, b, room);
  }

  const bool extreme = request.style == Style::Extreme;
  oracle::Product product{.result = result};
  product.a = draw_lines(random, a, k, extreme);
  product.b = transposed(draw_lines(random, b, k, extreme));
  if (request.with_addend) {
    product.addend = oracle::matrix_of(result, {m, n}, [&](Coordinate at) {
      return draw(random, sums, addend_most, random.below(2) == 0,
                  a.exponents[at.row] + b.exponents[at.column]);
    });
  }
  return product;
}

}  // namespace tilecheck::cases
