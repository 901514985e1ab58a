#include "cases/data/moved_values.h"

#include <algorithm>
#include <numeric>
#include <vector>

#include "cases/data/values.h"

namespace tilecheck::cases {
namespace {

using oracle::Bits;

std::vector<Bits> special_bits(ComponentType type) {
  if (size_of(type) == 1) {
    std::vector<Bits> codes(256);
    std::iota(codes.begin(), codes.end(), 0);
    return codes;
  }
  const Bits sign = Bits{1} << (8 * size_of(type) - 1);
  const Bits normal = oracle::encode(type, oracle::smallest_normal(type));
  const Bits largest = oracle::encode(type, oracle::largest(type));
  const Bits low_half = (Bits{1} << 4 * size_of(type)) - 1;
  std::vector<Bits> patterns;
  // In a float type, infinity follows the largest number, and a signalling NaN follows infinity.
  for (const Bits magnitude : {Bits{0}, Bits{1}, normal - 1, normal, low_half, low_half + 1,
                               largest, largest + 1, largest + 2, sign - 1}) {
    patterns.insert(patterns.end(), {magnitude % sign, magnitude % sign | sign});
  }
  return patterns;
}

}  // namespace

std::string_view name(Values values) {
  return values == Values::Distinct ? "distinct" : "special";
}

oracle::Matrix moved_values(Random& random, ComponentType type, Shape shape, Values values) {
  oracle::Matrix matrix = distinct_values(random, type, shape);
  if (values == Values::Distinct) return matrix;
  const std::vector<Bits> special = special_bits(type);
  const std::vector<std::uint32_t> places = shuffled(random, shape.elements());
  const std::size_t count = std::min(places.size(), std::max(special.size(), places.size() / 2));
  std::size_t next = random.below(special.size());
  for (std::size_t i = 0; i < count; ++i) matrix.bits[places[i]] = special[next++ % special.size()];
  return matrix;
}

oracle::AcceptableMatrix unchanged(const oracle::Matrix& matrix) {
  oracle::AcceptableMatrix result = same_bits(matrix);
  if (!is_float(matrix.type)) return result;
  for (oracle::Acceptable& element : result.elements) {
    element.or_nan = oracle::decode(matrix.type, element.low).is_nan();
  }
  return result;
}

}  // namespace tilecheck::cases
