#pragma once

#include <vector>

#include "oracle/matrix.h"
#include "support/random.h"

// The values at which implementations go wrong: limits, ties, subnormals, infinities and NaN.
namespace tilecheck::cases {

// Whether the type holds the value, and it is finite and has no bit that may be flushed to zero.
bool is_plain_in(ComponentType type, const oracle::Number& value);

// Edges that are plain in `type` and in `others`. If one of these has 8 bits, 256 elements in a row
// hold all of its values.
oracle::Matrix edge_matrix(Random& random, ComponentType type, Shape shape,
                           const std::vector<ComponentType>& others);

// What tells conversions apart, in a random order: the edges of both types, the values of `to` and
// the ties between them, and one step of `from` to either side of each.
std::vector<oracle::Bits> conversion_probes(Random& random, ComponentType from, ComponentType to);

// Room for the probes of any conversion.
constexpr std::uint32_t most_probes(ComponentType from) {
  if (size_of(from) == 1) return 256;
  return size_of(from) == 8 ? 3072 : 2048;
}

// Every bit pattern of an 8- or 16-bit type, in a random order.
std::vector<oracle::Bits> every_value(Random& random, ComponentType type);

// The values from position `first` on, starting again when they run out.
oracle::Matrix cyclic(ComponentType type, Shape shape, const std::vector<oracle::Bits>& values,
                      std::size_t first);

// Values of `from` whose conversion gives `integers`: ties, near ties and, at the limits, values
// far beyond them. `from` must hold the integers.
oracle::Matrix unconverted(Random& random, const oracle::Matrix& integers, ComponentType from);

}  // namespace tilecheck::cases
