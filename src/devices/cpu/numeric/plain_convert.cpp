#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

#include "devices/cpu/numeric/float_format.h"
#include "devices/cpu/numeric/plain.h"
#include "devices/cpu/numeric/scalars.h"
#include "support/bytes.h"

namespace tilecheck::cpu::plain {
namespace {

using enum ComponentType;

template <typename To, typename From, typename Function>
void transform(std::uint8_t* to, const std::uint8_t* from, std::size_t count, Function function) {
  for (std::size_t i = 0; i < count; ++i) {
    write_unaligned<To>(to + i * sizeof(To),
                        static_cast<To>(function(read_unaligned<From>(from + i * sizeof(From)))));
  }
}

// Calls `visit` with a zero of the unsigned integer that holds the type's codes, and with the type
// as a constant, so that each format gets a loop of its own.
template <typename Visitor>
void with_format(ComponentType type, const Visitor& visit) {
  switch (type) {
    case E4M3FN: return visit(std::uint8_t{}, std::integral_constant<ComponentType, E4M3FN>{});
    case E5M2: return visit(std::uint8_t{}, std::integral_constant<ComponentType, E5M2>{});
    case F16: return visit(std::uint16_t{}, std::integral_constant<ComponentType, F16>{});
    case BFloat16: return visit(std::uint16_t{}, std::integral_constant<ComponentType, BFloat16>{});
    default: return visit(std::uint32_t{}, std::integral_constant<ComponentType, F32>{});
  }
}

void convert_integers(MutableElements to, Elements from, std::size_t count) {
  with_integer(to.type, [&]<typename To>(To) {
    with_integer(from.type, [&]<typename From>(From) {
      transform<To, From>(to.data, from.data, count, [](From value) {
        if (std::in_range<To>(value)) return static_cast<To>(value);
        return value > 0 ? std::numeric_limits<To>::max() : std::numeric_limits<To>::min();
      });
    });
  });
}

// Bits that a double cannot hold leave a mark in one that it can, so that a second rounding to a
// narrower type gives what a single one would.
template <std::integral T>
double to_double_sticky(T value) {
  if constexpr (sizeof(T) == 8) {
    constexpr T kLowBits = 0xfff;
    const bool fits = std::cmp_less(value, 1LL << 53) && std::cmp_greater(value, -(1LL << 53));
    if (!fits && (value & kLowBits) != 0) value = (value & ~kLowBits) | 0x800;
  }
  return static_cast<double>(value);
}

void to_doubles(std::uint8_t* to, Elements from, std::size_t count, bool rounded_again) {
  if (is_float(from.type)) {
    with_format(from.type, [&]<typename Code>(Code, auto type) {
      transform<double, Code>(to, from.data, count,
                              [=](Code code) { return decode(format_of(type), code); });
    });
    return;
  }
  with_integer(from.type, [&]<typename From>(From) {
    transform<double, From>(to, from.data, count, [=](From value) {
      return rounded_again ? to_double_sticky(value) : static_cast<double>(value);
    });
  });
}

void from_doubles(MutableElements to, const std::uint8_t* from, std::size_t count,
                  Rounding rounding, Fp8Overflow overflow) {
  if (is_float(to.type)) {
    with_format(to.type, [&]<typename Code>(Code, auto type) {
      transform<Code, double>(to.data, from, count, [=](double value) {
        return encode(format_of(type), value, rounding, overflow);
      });
    });
    return;
  }
  with_integer(to.type, [&]<typename To>(To) {
    transform<To, double>(to.data, from, count,
                          [](double value) { return saturate_to<To>(std::rint(value)); });
  });
}

}  // namespace

void convert(MutableElements to, Elements from, std::size_t count, const Arithmetic& arithmetic) {
  if (count == 0) return;
  if (to.type == from.type) {
    std::memmove(to.data, from.data, count * size_of(to.type));
    return;
  }
  if (!is_float(to.type) && !is_float(from.type)) return convert_integers(to, from, count);
  if (to.type == F64) return to_doubles(to.data, from, count, false);

  const Rounding rounding =
      is_float(from.type) ? arithmetic.rounding_to(to.type) : Rounding::NearestEven;
  if (from.type == F64)
    return from_doubles(to, from.data, count, rounding, arithmetic.fp8_overflow);

  std::array<double, 256> doubles;
  for (std::size_t done = 0; done < count; done += doubles.size()) {
    const std::size_t run = std::min(doubles.size(), count - done);
    to_doubles(bytes_of(doubles.data()), {from.type, from.data + done * size_of(from.type)}, run,
               true);
    from_doubles({to.type, to.data + done * size_of(to.type)}, bytes_of(doubles.data()), run,
                 rounding, arithmetic.fp8_overflow);
  }
}

}  // namespace tilecheck::cpu::plain
