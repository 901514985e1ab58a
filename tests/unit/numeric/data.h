#pragma once

#include <array>
#include <cmath>

#include "oracle/encoding.h"
#include "support/random.h"

namespace tilecheck::cpu {

// Any bits: often a limit, a tie or a value of ordinary size.
inline oracle::Bits wild_element(ComponentType type, Random& random) {
  const unsigned width = 8 * size_of(type);
  const oracle::Bits mask = ~oracle::Bits{0} >> (64 - width);
  const double sign = random.below(2) == 0 ? 1 : -1;
  switch (random.below(5)) {
    case 0: return random.bits() & mask;
    case 1: {
      const std::array limits = {0.0,     0.5,     1.0,    448.0,  464.0,    57344.0,     61440.0,
                                 65504.0, 65520.0, 0x1p31, 0x1p63, HUGE_VAL, std::nan("")};
      return oracle::encode(type, sign * limits[random.below(limits.size())]);
    }
    case 2: return oracle::encode(type, sign * static_cast<double>(random.below(600)) / 2);
    default: {
      // A few leading bits, so that many are ties in a narrower type, and then a neighbour.
      const auto leading = static_cast<double>(random.bits() >> random.between(38, 62));
      const auto exponent =
          random.below(4) == 0 ? random.between(-165, 120) : random.between(-40, 45);
      const oracle::Bits bits =
          oracle::encode(type, std::ldexp(sign * leading, static_cast<int>(exponent)));
      return (bits + random.between(-1, 1)) & mask;
    }
  }
}

// Integers take every value, and floats are finite with sums that round.
inline oracle::Bits tame_element(ComponentType type, Random& random) {
  if (is_float(type)) return oracle::encode(type, random.fraction() * 4 - 2);
  return random.bits() >> (64 - 8 * size_of(type));
}

template <typename Generator>
Bytes elements(ComponentType type, std::size_t count, Random& random, Generator generate) {
  Bytes bytes(count * size_of(type));
  for (std::size_t i = 0; i < count; ++i) {
    oracle::write_element(type, bytes, i * size_of(type), generate(type, random));
  }
  return bytes;
}

// Every code of a type of up to 16 bits, and wild ones of the others.
inline Bytes conversion_inputs(ComponentType type) {
  Random random(1);
  if (size_of(type) > 2) return elements(type, 10007, random, wild_element);
  oracle::Bits next = 0;
  return elements(type, std::size_t{1} << (8 * size_of(type)), random,
                  [&next](ComponentType, Random&) { return next++; });
}

}  // namespace tilecheck::cpu
