#include "cases/data/values.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "oracle/case_error.h"

namespace tilecheck::cases {

using oracle::Bits;
using oracle::Matrix;
using oracle::Number;

std::uint64_t whole_limit(ComponentType type) {
  return ~std::uint64_t{0} >> (64 - oracle::precision(type));
}

Matrix whole_numbers(Random& random, ComponentType type, Shape shape, std::int64_t low,
                     std::int64_t high) {
  return oracle::matrix_of(type, shape, [&](Coordinate) { return random.between(low, high); });
}

Matrix distinct_values(Random& random, ComponentType type, Shape shape) {
  const std::uint32_t width = 8 * size_of(type);
  const Bits mask = ~Bits{0} >> (64 - width);
  const Bits multiplier = random.bits() | 1;
  Bits counter = random.bits();
  Matrix matrix{type, shape};
  for (Bits round = 0, drawn = 0; matrix.bits.size() < shape.elements();) {
    // Each step permutes the type's bit patterns. A new round has a new order, so that a large
    // matrix of a small type has no period.
    if ((drawn++ & mask) == 0) round = random.bits();
    Bits bits = ((counter++ * multiplier) ^ round) & mask;
    bits = ((bits ^ (bits >> width / 2)) * (round | 1)) & mask;
    const Number value = oracle::decode(type, bits);
    if (value.is_finite() && !value.is_zero() && !is_subnormal(type, value)) {
      matrix.bits.push_back(bits);
    }
  }
  return matrix;
}

Accumulation accumulation(Random& random, ComponentType type, Shape shape, std::uint32_t count) {
  const std::uint64_t most = whole_limit(type) / (count + 1);
  if (most == 0) {
    throw oracle::CaseError(fmt::format("{} cannot add {} amounts", spec_name(type), count));
  }
  // Each term takes its magnitude from a band of its own, where there are enough bands.
  const std::uint64_t bands = std::min<std::uint64_t>(count + 1, most);
  const std::uint64_t band = most / bands;
  std::vector<Matrix> terms(count + 1, oracle::filled(type, shape, 0));
  oracle::for_each_coordinate(shape, [&](Coordinate at) {
    std::uint64_t turn = random.below(bands);
    for (Matrix& term : terms) {
      const std::uint64_t magnitude = turn++ % bands * band + 1 + random.below(band);
      term.set(at, Number(!is_unsigned(type) && random.below(3) == 0, magnitude, 0));
    }
  });
  Matrix start = std::move(terms.back());
  terms.pop_back();
  return {std::move(start), std::move(terms)};
}

Matrix bell_shaped(Random& random, ComponentType type, Shape shape, double mean, double deviation) {
  return oracle::matrix_of(type, shape, [&](Coordinate) {
    // Twelve uniform draws have variance 1, and unlike std::log they are the same everywhere.
    double draw = -6;
    for (int i = 0; i < 12; ++i) draw += random.fraction();
    return oracle::rounded(type, mean + deviation * draw);
  });
}

std::vector<std::uint32_t> shuffled(Random& random, std::uint32_t count) {
  std::vector<std::uint32_t> order(count);
  std::iota(order.begin(), order.end(), 0);
  for (std::uint32_t i = count; i > 1; --i) std::swap(order[i - 1], order[random.below(i)]);
  return order;
}

}  // namespace tilecheck::cases
