#include "measure/data.h"

#include <algorithm>
#include <array>

namespace tilecheck::measure {
namespace {

using oracle::Bits;
using oracle::Matrix;
using oracle::Number;

// Where a matrix's values lie, and how many in 256 are of each rare kind.
struct Spread {
  std::int32_t exponent = 0;
  std::int32_t radius = 0;
  std::uint32_t zeros = 0;
  std::uint32_t specials = 0;
};

std::int32_t least_exponent(ComponentType type) {
  return oracle::smallest_normal(type).exponent();
}

std::int32_t most_exponent(ComponentType type) {
  return oracle::largest(type).top() - 1;
}

Matrix draw_floats(Random& random, ComponentType type, Shape shape, const Spread& spread) {
  const std::int32_t digits = oracle::precision(type);
  const std::int32_t most = most_exponent(type);
  const std::int32_t centre = std::clamp(spread.exponent, least_exponent(type) - 1, most);
  const std::array specials = {Number::nan(), Number::infinity(), Number::infinity(true)};
  const Bits sign = Bits{1} << (8 * size_of(type) - 1);
  Matrix matrix{type, shape, std::vector<Bits>(shape.elements())};
  for (Bits& bits : matrix.bits) {
    const std::uint64_t kind = random.below(256);
    const auto exponent = static_cast<std::int32_t>(
        random.between(centre - spread.radius, std::min(centre + spread.radius, most)));
    // Short significands make ties.
    const std::int32_t kept = random.below(4) == 0 ? std::min(digits, 3) : digits;
    const Number value(false, (random.bits() >> 1 | Bits{1} << 63) >> (64 - kept),
                       exponent + 1 - kept);
    bits = kind < spread.zeros ? 0 : encode(type, value, oracle::Rounding::TowardZero);
    if (255 - kind < spread.specials) bits = encode(type, specials.at(random.below(3)));
    bits ^= random.below(2) * sign;
  }
  return matrix;
}

// Within `holder`, and far enough from the limits of 32 bits that no sum overflows.
Matrix draw_integers(Random& random, ComponentType type, ComponentType holder, Shape shape) {
  const std::int64_t most = (std::int64_t{1} << std::min(oracle::precision(holder), 30)) - 1;
  const std::int64_t least = is_unsigned(holder) || is_unsigned(type) ? 0 : -most - 1;
  return oracle::matrix_of(type, shape, [&](Coordinate) { return random.between(least, most); });
}

oracle::Product integer_operands(Random& random, const cases::OperandRequest& request) {
  const auto [a, b, result] = request.types;
  const ProductShape shape = request.shape;
  oracle::Product product{.result = result};
  product.a = is_float(a) ? draw_floats(random, a, shape.a(), {4, 4})
                          : draw_integers(random, a, request.a_also_in.value_or(a), shape.a());
  product.b = draw_integers(random, b, b, shape.b());
  product.addend = draw_integers(random, result, result, shape.accumulator());
  return product;
}

// Makes the terms k and k + distance opposite, for some k, and scales their factors up.
void cancel_pairs(Random& random, oracle::Product& product, std::int32_t scale) {
  const auto scaled = [scale](const Matrix& matrix, Coordinate at) {
    return rounded(matrix.type, matrix.at(at).scaled(scale), oracle::Rounding::TowardZero);
  };
  const std::uint32_t depth = product.a.shape.columns;
  for (std::uint32_t k = 0; k < depth; k += 4) {
    const std::uint32_t other = k + 1 + static_cast<std::uint32_t>(random.below(3));
    if (other >= depth) continue;
    for (std::uint32_t row = 0; row < product.a.shape.rows; ++row) {
      const Number large = scaled(product.a, {row, k});
      product.a.set({row, k}, large);
      product.a.set({row, other}, -large);
    }
    for (std::uint32_t column = 0; column < product.b.shape.columns; ++column) {
      const Number large = scaled(product.b, {k, column});
      product.b.set({k, column}, large);
      product.b.set({other, column}, large);
    }
  }
}

std::array<Spread, 3> spreads_of(const caps::ProductTypes& types, Flavour flavour) {
  const auto [a, b, result] = types;
  const std::int32_t tiny = least_exponent(result) - oracle::precision(result) / 2;
  const std::int32_t huge = most_exponent(result) - 2;
  switch (flavour) {
    case Flavour::Narrow: return {{{-1, 1}, {-1, 1}, {0, 2, 32}}};
    case Flavour::Wide: return {{{-2, 7, 8}, {-2, 7, 8}, {0, 12, 32}}};
    case Flavour::Cancelling: return {{{-2, 5}, {-2, 5}, {-4, 8, 64}}};
    case Flavour::Swamping: return {{{-10, 2}, {-10, 2}, {-20, 2, 64}}};
    case Flavour::Tiny: return {{{tiny / 2, 5, 32}, {tiny / 2, 5, 32}, {tiny + 3, 6, 128}}};
    case Flavour::Subnormal: {
      const std::int32_t large = std::min(most_exponent(b), -least_exponent(a)) - 3;
      return {{{least_exponent(a) - 1, 5, 64}, {large, 3}, {least_exponent(a) + large, 8, 128}}};
    }
    case Flavour::Sparse: return {{{0, 3, 208}, {0, 3, 160}, {0, 3, 128}}};
    case Flavour::Huge: return {{{huge / 2, 2, 128}, {huge / 2, 2, 64}, {huge, 2}}};
    default: return {{{0, 2, 32, 2}, {0, 2, 32, 2}, {0, 2, 32, 16}}};
  }
}

}  // namespace

oracle::Product draw_operands(Random& random, const cases::OperandRequest& request,
                              Flavour flavour) {
  const auto [a, b, result] = request.types;
  if (!is_float(result)) return integer_operands(random, request);
  const std::array<Spread, 3> spreads = spreads_of(request.types, flavour);
  oracle::Product product{draw_floats(random, a, request.shape.a(), spreads[0]),
                          draw_floats(random, b, request.shape.b(), spreads[1]), result,
                          draw_floats(random, result, request.shape.accumulator(), spreads[2])};
  if (flavour == Flavour::Cancelling) cancel_pairs(random, product, 2);
  if (flavour == Flavour::Swamping) cancel_pairs(random, product, 22);
  return product;
}

Matrix draw_for_conversion(Random& random, ComponentType from, ComponentType to, Shape shape) {
  // BFloat16 has F32's range. F32's subnormals are left out: where a driver promises nothing for
  // them, the back end converts them itself, and they would say nothing about the device.
  const std::int32_t radius = to == ComponentType::BFloat16
                                  ? most_exponent(to) - 2
                                  : most_exponent(to) + oracle::precision(to) + 2;
  return draw_floats(random, from, shape, {0, radius, 4, 4});
}

}  // namespace tilecheck::measure
