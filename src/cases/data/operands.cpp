#include "cases/data/operands.h"

#include <algorithm>
#include <bit>
#include <vector>

#include "cases/data/edges.h"
#include "cases/data/values.h"
#include "oracle/aligned.h"
#include "support/ids.h"

namespace tilecheck::cases {
namespace {

using oracle::Matrix;
using oracle::Number;

using Types = std::vector<ComponentType>;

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

Domain sum_domain(const OperandRequest& request, Style style, const Types& working) {
  using enum ComponentType;
  const auto [a, b, result] = request.types;
  Domain domain;
  for (const ComponentType type : working) domain.restrict_to(type);
  // The specification does not say in which type floats are added on their way to an integer.
  for (const ComponentType operand : {a, b}) {
    if (is_float(operand) && !is_float(result)) {
      domain.limit = std::min(domain.limit, whole_limit(F16));
    }
  }
  if (is_float(result) && style == Style::Dense) {
    domain.limit =
        std::min(domain.limit, whole_limit(a == BFloat16 || b == BFloat16 ? BFloat16 : F16));
  }
  if (const auto bits = oracle::alignment_bits(a, b, result)) {
    domain.limit = std::min(domain.limit, (std::uint64_t{2} << *bits) - 1);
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

// A value of the addend's type on the grid of the terms, or zero if the type has none.
Number draw_addend(Random& random, ComponentType type, Domain domain, std::uint64_t most,
                   std::int32_t exponent) {
  domain.restrict_to(type);
  const Number value =
      draw(random, domain, std::min(most, domain.reach()), random.below(2) == 0, exponent);
  return is_plain_in(type, value) ? value : Number();
}

// Whether matrix hardware could blur the data, were its terms to have both signs. It loses the last
// bits of F32, which only wide data needs, and a whole unit of BFloat16.
bool needs_one_sign(const caps::ProductTypes& types, Style style, const Types& working) {
  const bool is_wide = style == Style::WideA || style == Style::WideB;
  return std::ranges::any_of(working, [&](ComponentType sum) {
    return oracle::alignment_bits(types.a, types.b, sum) &&
           (sum == ComponentType::BFloat16 || (sum == ComponentType::F32 && is_wide));
  });
}

// Both factors keep both signs, but at each k they have the same one.
void make_terms_positive(oracle::Product& product) {
  const Matrix b = product.b;
  const auto give_sign = [&](Matrix& matrix, Coordinate at, std::uint32_t k) {
    const Number size = matrix.at(at).abs();
    matrix.set(at, b.at({k, k % b.shape.columns}).negative() ? -size : size);
  };
  oracle::for_each_coordinate(product.a.shape,
                              [&](Coordinate at) { give_sign(product.a, at, at.column); });
  oracle::for_each_coordinate(b.shape, [&](Coordinate at) { give_sign(product.b, at, at.row); });
  if (!product.addend) return;
  Matrix& addend = *product.addend;
  oracle::for_each_coordinate(addend.shape,
                              [&](Coordinate at) { addend.set(at, addend.at(at).abs()); });
}

oracle::Product summed_operands(Random& random, const OperandRequest& request, Style style,
                                const Types& working) {
  const auto [m, k, n] = request.shape;
  const ComponentType result = request.types.accumulator;
  const Domain sums = sum_domain(request, style, working);
  Side a = side_of(request.types.a, result, m, k);
  Side b = side_of(request.types.b, result, n, k);
  if (request.a_also_in) a.domain.restrict_to(*request.a_also_in);

  const std::uint64_t addend_most =
      request.addend
          ? std::min(divide_up<std::uint64_t>(sums.limit / 2, 2), whole_limit(*request.addend))
          : 0;
  const std::uint64_t room = sums.limit - addend_most;
  if (style == Style::WideA || style == Style::WideB) {
    style == Style::WideA ? favour(a, b, room) : favour(b, a, room);
    scale(random, a, sums);
    scale(random, b, sums);
  } else {
    share_evenly(a, b, room);
  }

  oracle::Product product{.result = result};
  product.a = draw_lines(random, a, k, style == Style::Extreme);
  product.b = transposed(draw_lines(random, b, k, style == Style::Extreme));
  if (request.addend) {
    product.addend = oracle::matrix_of(*request.addend, {m, n}, [&](Coordinate at) {
      return draw_addend(random, *request.addend, sums, addend_most,
                         a.exponents[at.row] + b.exponents[at.column]);
    });
  }
  if (needs_one_sign(request.types, style, working)) make_terms_positive(product);
  return product;
}

// Each line has a single 1, and the lines take turns through every k.
Matrix picking_lines(Random& random, ComponentType type, Shape lines) {
  Matrix matrix = oracle::filled(type, lines, 0);
  const std::vector<std::uint32_t> order = shuffled(random, lines.columns);
  for (std::uint32_t line = 0; line < lines.rows; ++line) {
    matrix.set({line, order[line % lines.columns]}, 1);
  }
  return matrix;
}

// Matrix hardware may turn a product of BFloat16's least edges into either sign. Among many edges
// that leaves enough to judge. Of a few it might be all, so there they are made larger.
void lift_least_edges(Matrix& edges, std::uint64_t picked) {
  constexpr std::uint64_t kMany = 64;
  constexpr std::int32_t kLift = 100;
  if (edges.type != ComponentType::BFloat16 || picked >= kMany) return;
  oracle::for_each_coordinate(edges.shape, [&](Coordinate at) {
    const Number value = edges.at(at);
    if (!value.is_zero() && value.top() < -kLift) edges.set(at, value.scaled(kLift));
  });
}

// Each result has at most one term that is not zero.
oracle::Product picked_operands(Random& random, const OperandRequest& request, Style style,
                                const Types& working) {
  const auto [a, b, result] = request.types;
  const ProductShape shape = request.shape;
  oracle::Product product{.result = result};
  if (style == Style::EdgesA) {
    Types holders = working;
    holders.push_back(request.a_also_in.value_or(a));
    product.a = edge_matrix(random, a, shape.a(), holders);
    lift_least_edges(product.a, std::uint64_t{shape.m} * std::min(shape.k, shape.n));
    product.b = transposed(picking_lines(random, b, shape.b().transposed()));
  } else {
    product.a = style == Style::Zero ? oracle::filled(a, shape.a(), 0)
                                     : picking_lines(random, a, shape.a());
    product.b = edge_matrix(random, b, shape.b(), working);
    lift_least_edges(product.b, std::uint64_t{shape.n} * std::min(shape.k, shape.m));
  }
  if (const auto type = request.addend) {
    product.addend = style == Style::Zero ? edge_matrix(random, *type, shape.accumulator(), working)
                                          : oracle::filled(*type, shape.accumulator(), 0);
  }
  return product;
}

}  // namespace

std::string_view name(Style style) {
  constexpr std::array kNames = {"dense",   "wide_a",  "wide_b", "extreme",
                                 "edges_a", "edges_b", "zero"};
  return kNames.at(index_of(style));
}

oracle::Product exact_operands(Random& random, const OperandRequest& request, Style style,
                               const oracle::Latitude& latitude) {
  const auto [a, b, result] = request.types;
  const Types working = working_types(a, b, result, latitude);
  const bool picked = style == Style::EdgesA || style == Style::EdgesB || style == Style::Zero;
  return picked ? picked_operands(random, request, style, working)
                : summed_operands(random, request, style, working);
}

Summands exact_summands(Random& random, ComponentType sum, ComponentType addend, Shape shape) {
  Domain sums;
  sums.restrict_to(sum);
  Domain terms = sums;
  terms.restrict_to(addend);
  Summands both{edge_matrix(random, sum, shape, {}), edge_matrix(random, addend, shape, {sum})};
  oracle::for_each_coordinate(shape, [&](Coordinate at) {
    // One element in three keeps an edge, and adds zero to it.
    const std::uint64_t kind = random.below(6);
    if (kind < 2) return (kind == 0 ? both.start : both.addend).set(at, 0);
    const std::int32_t most =
        std::min(sums.most_exponent(sums.limit), terms.most_exponent(terms.limit));
    const auto exponent =
        static_cast<std::int32_t>(kind == 2 ? random.between(terms.least_exponent, most) : 0);
    const Number term =
        draw(random, terms, std::min(terms.limit, sums.limit - 1), random.below(2) == 0, exponent);
    const std::uint64_t used = term.magnitude() << (term.exponent() - exponent);
    both.addend.set(at, term);
    both.start.set(at, draw(random, sums, sums.limit - used, random.below(2) == 0, exponent));
  });
  return both;
}

}  // namespace tilecheck::cases
