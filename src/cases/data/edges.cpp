#include "cases/data/edges.h"

#include <algorithm>
#include <array>
#include <map>

#include "cases/data/values.h"
#include "oracle/acceptable.h"
#include "oracle/sum.h"

namespace tilecheck::cases {
namespace {

using oracle::Bits;
using oracle::Matrix;
using oracle::Number;
using oracle::Rounding;

constexpr int kRandomProbes = 32;

Bits mask_of(ComponentType type) {
  return ~Bits{0} >> (64 - 8 * size_of(type));
}

void sort_and_merge(std::vector<Bits>& values) {
  std::sort(values.begin(), values.end());
  values.erase(std::unique(values.begin(), values.end()), values.end());
}

std::vector<Bits> integer_edges(ComponentType type) {
  std::vector<Bits> edges;
  for (std::uint32_t power = 0; power < 8 * size_of(type); ++power) {
    const Bits bit = Bits{1} << power;
    edges.insert(edges.end(), {bit, bit - 1, (0 - bit) & mask_of(type), ~bit & mask_of(type)});
  }
  return edges;
}

// The ends and the middle of the exponent field, crossed with those of the fraction.
std::vector<Bits> float_edges(ComponentType type) {
  const std::int32_t width = oracle::precision(type) - 1;
  const Bits sign = mask_of(type) / 2 + 1;
  const Bits last = (sign - 1) >> width;
  const Bits full = (Bits{1} << width) - 1;
  std::vector<Bits> edges;
  for (const Bits exponent :
       {Bits{0}, Bits{1}, last / 2 - 1, last / 2, last / 2 + 1, last - 1, last}) {
    for (const Bits fraction :
         {Bits{0}, Bits{1}, Bits{2}, full / 2, full / 2 + 1, full - 1, full}) {
      edges.insert(edges.end(),
                   {exponent << width | fraction, sign | exponent << width | fraction});
    }
  }
  return edges;
}

const std::vector<Bits>& edges_of(ComponentType type) {
  static const auto all = [] {
    std::map<ComponentType, std::vector<Bits>> edges;
    Random random(1);
    for (const ComponentType each : kComponentTypes) {
      std::vector<Bits> values = is_float(each) ? float_edges(each) : integer_edges(each);
      sort_and_merge(values);
      edges[each] = size_of(each) == 1 ? every_value(random, each) : std::move(values);
    }
    return edges;
  }();
  return all.at(type);
}

// An integer of any length, or a float of any exponent.
Bits random_value(Random& random, ComponentType type) {
  const Bits bits = random.bits() & mask_of(type);
  return is_float(type) ? bits : bits >> random.below(8 * size_of(type));
}

// Half way from a value of the type, which is not negative, to the next one up.
Number tie_above(ComponentType type, const Number& value) {
  std::int32_t step = oracle::smallest_positive(type).exponent();
  if (is_float(type) && !value.is_zero()) {
    step = std::max(step, value.top() - oracle::precision(type));
  }
  // No type has a fraction at this size.
  if (!is_float(type) && !value.is_zero() && value.top() > 62) return value;
  return value + Number(false, 1, step - 1);
}

std::vector<Bits> in_random_order(Random& random, const std::vector<Bits>& values) {
  std::vector<Bits> result;
  result.reserve(values.size());
  for (const std::uint32_t i : shuffled(random, static_cast<std::uint32_t>(values.size()))) {
    result.push_back(values[i]);
  }
  return result;
}

}  // namespace

bool is_plain_in(ComponentType type, const Number& value) {
  if (!value.is_finite() || !encode_exactly(type, value)) return false;
  return !oracle::may_flush_subnormals(type) ||
         value.exponent() >= oracle::smallest_normal(type).exponent();
}

Matrix edge_matrix(Random& random, ComponentType type, Shape shape,
                   const std::vector<ComponentType>& others) {
  ComponentType narrowest = type;
  for (const ComponentType other : others) {
    if (size_of(other) < size_of(narrowest)) narrowest = other;
  }
  const std::vector<Bits>& edges = edges_of(narrowest);
  std::size_t next = random.below(edges.size());
  return oracle::matrix_of(type, shape, [&](Coordinate) {
    // This ends, because zero is an edge of every type.
    for (;;) {
      const Number value = oracle::decode(narrowest, edges[next++ % edges.size()]);
      const auto holds = [&](ComponentType each) { return is_plain_in(each, value); };
      if (holds(type) && std::all_of(others.begin(), others.end(), holds)) return value;
    }
  });
}

std::vector<Bits> conversion_probes(Random& random, ComponentType from, ComponentType to) {
  std::vector<Bits> probes;
  std::vector<Bits> targets;
  for (const ComponentType type : {from, to}) {
    std::vector<Bits> values = edges_of(type);
    for (int i = 0; i < kRandomProbes; ++i) values.push_back(random_value(random, type));
    if (type == from) probes = values;
    for (const Bits bits : values) {
      const Number value = oracle::decode(type, bits);
      if (value.is_finite()) targets.push_back(encode(to, value.abs(), Rounding::TowardZero));
    }
  }
  sort_and_merge(targets);
  for (const Bits target : targets) {
    const Number value = oracle::decode(to, target);
    const Number tie = tie_above(to, value);
    for (const Number& point : {value, -value, tie, -tie}) {
      const Bits bits = encode(from, point, Rounding::TowardZero);
      probes.insert(probes.end(), {(bits - 1) & mask_of(from), bits, (bits + 1) & mask_of(from)});
    }
  }
  sort_and_merge(probes);
  probes = in_random_order(random, probes);
  probes.resize(std::min<std::size_t>(probes.size(), most_probes(from)));
  return probes;
}

std::vector<Bits> every_value(Random& random, ComponentType type) {
  const std::vector<std::uint32_t> order =
      shuffled(random, static_cast<std::uint32_t>(mask_of(type)) + 1);
  return {order.begin(), order.end()};
}

Matrix cyclic(ComponentType type, Shape shape, const std::vector<Bits>& values, std::size_t first) {
  Matrix matrix{type, shape, std::vector<Bits>(shape.elements())};
  for (Bits& bits : matrix.bits) bits = values[first++ % values.size()];
  return matrix;
}

Matrix unconverted(Random& random, const Matrix& integers, ComponentType from) {
  constexpr std::array kNear = {0.0, 0.25, 0.5, 0.5, 0.5};
  constexpr std::array kFar = {0.5, 1.0, 2.0, 129.0, 256.0, 65536.0, 0x1p31, 0x1p32, 0x1p200};
  Matrix result = retyped(integers, from);
  for (std::size_t i = 0; i < result.bits.size(); ++i) {
    const double value = to_double(oracle::decode(from, result.bits[i]));
    const Number exact = oracle::decode(integers.type, integers.bits[i]);
    double moved = value + (random.below(2) == 0 ? 1 : -1) * kNear[random.below(kNear.size())];
    if (exact == oracle::largest(integers.type)) moved = value + kFar[random.below(kFar.size())];
    if (exact == oracle::lowest(integers.type)) moved = value - kFar[random.below(kFar.size())];
    // A tie that goes the other way gives place to its neighbour on this side.
    const Bits first = oracle::encode(from, moved);
    for (const Bits bits : {first, (first - 1) & mask_of(from), (first + 1) & mask_of(from)}) {
      if (oracle::converted(from, bits, integers.type).only() != integers.bits[i]) continue;
      result.bits[i] = bits;
      break;
    }
  }
  return result;
}

}  // namespace tilecheck::cases
