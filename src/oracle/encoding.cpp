#include "oracle/encoding.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <stdexcept>

namespace tilecheck::oracle {
namespace {

// Without the sign, the bits of a float count its values in order: first the finite ones, then
// infinity if there is one, then the NaNs.
struct FloatFormat {
  std::int32_t precision = 0;
  std::int32_t least_exponent = 0;  // Of the smallest subnormal.
  Bits largest = 0;
  Bits nan = 0;

  bool has_infinity() const { return nan != largest + 1; }
};

constexpr FloatFormat float_format(ComponentType type) {
  using enum ComponentType;
  switch (type) {
    case E4M3FN: return {4, -9, 0x7e, 0x7f};
    case E5M2: return {3, -16, 0x7b, 0x7e};
    case F16: return {11, -24, 0x7bff, 0x7e00};
    case BFloat16: return {8, -133, 0x7f7f, 0x7fc0};
    case F32: return {24, -149, 0x7f7fffff, 0x7fc00000};
    default: return {53, -1074, 0x7fefffffffffffff, 0x7ff8000000000000};
  }
}

constexpr Bits sign_bit(ComponentType type) {
  return Bits{1} << (8 * size_of(type) - 1);
}

constexpr Bits all_bits(ComponentType type) {
  return sign_bit(type) | (sign_bit(type) - 1);
}

bool rounds_away(Rounding rounding, bool negative) {
  return rounding == (negative ? Rounding::Down : Rounding::Up);
}

// |value| / 2^exponent as a whole number, which the caller knows to fit.
std::uint64_t round_to_multiple(const Number& value, std::int32_t exponent, Rounding rounding) {
  const std::int32_t dropped = exponent - value.exponent();
  if (dropped <= 0) return value.magnitude() << -dropped;
  // The magnitude is odd, so something is lost, and a tie is the loss of that one bit alone.
  const std::uint64_t kept = dropped < 64 ? value.magnitude() >> dropped : 0;
  if (rounding != Rounding::NearestEven) {
    return kept + (rounds_away(rounding, value.negative()) ? 1 : 0);
  }
  if (dropped == 1) return kept + kept % 2;
  return kept + (dropped <= 64 ? (value.magnitude() >> (dropped - 1)) % 2 : 0);
}

Bits encode_integer(ComponentType type, const Number& value, Rounding rounding) {
  if (value.is_nan() || value.is_zero()) return 0;
  Bits limit = value.negative() ? sign_bit(type) : sign_bit(type) - 1;
  if (is_unsigned(type)) limit = value.negative() ? 0 : all_bits(type);
  const bool huge = value.is_infinite() || value.top() > 64;
  const Bits magnitude = huge ? limit : std::min(limit, round_to_multiple(value, 0, rounding));
  return (value.negative() ? 0 - magnitude : magnitude) & all_bits(type);
}

Bits encode_float_magnitude(const FloatFormat& format, const Number& value, Rounding rounding) {
  if (value.is_zero()) return 0;
  if (value.is_infinite()) return format.largest + 1;
  const std::int32_t exponent = std::max(value.top() - format.precision, format.least_exponent);
  const auto binade = static_cast<Bits>(exponent - format.least_exponent);
  if (binade <= format.largest >> (format.precision - 1)) {
    // The hidden bit, and a carry out of the significand, add to the exponent field.
    const Bits bits =
        (binade << (format.precision - 1)) + round_to_multiple(value, exponent, rounding);
    if (bits <= format.largest) return bits;
  }
  const bool overflows =
      rounding == Rounding::NearestEven || rounds_away(rounding, value.negative());
  return format.largest + (overflows ? 1 : 0);
}

void check_range(ComponentType type, std::size_t size, std::uint64_t offset) {
  if (offset > size || size - offset < size_of(type)) {
    throw std::out_of_range(
        fmt::format("no {} at byte {} of {} bytes", spec_name(type), offset, size));
  }
}

}  // namespace

Number decode(ComponentType type, Bits bits) {
  const bool negative = !is_unsigned(type) && (bits & sign_bit(type)) != 0;
  if (!is_float(type)) return {negative, (negative ? 0 - bits : bits) & all_bits(type), 0};

  const FloatFormat format = float_format(type);
  const Bits rank = bits & (sign_bit(type) - 1);
  if (rank > format.largest) {
    const bool infinite = format.has_infinity() && rank == format.largest + 1;
    return infinite ? Number::infinity(negative) : Number::nan();
  }
  const Bits binade = std::max<Bits>(rank >> (format.precision - 1), 1) - 1;
  return {negative, rank - (binade << (format.precision - 1)),
          format.least_exponent + static_cast<std::int32_t>(binade)};
}

Bits encode(ComponentType type, const Number& value, Rounding rounding) {
  if (!is_float(type)) return encode_integer(type, value, rounding);
  const FloatFormat format = float_format(type);
  if (value.is_nan()) return format.nan;
  return (value.negative() ? sign_bit(type) : 0) | encode_float_magnitude(format, value, rounding);
}

std::optional<Bits> encode_exactly(ComponentType type, const Number& value) {
  const Bits bits = encode(type, value);
  if (value.is_nan() ? is_float(type) : decode(type, bits) == value) return bits;
  return std::nullopt;
}

Number rounded(ComponentType type, const Number& value, Rounding rounding) {
  return decode(type, encode(type, value, rounding));
}

double to_double(const Number& value) {
  return std::bit_cast<double>(encode(ComponentType::F64, value));
}

std::int32_t precision(ComponentType type) {
  if (is_float(type)) return float_format(type).precision;
  return static_cast<std::int32_t>(8 * size_of(type)) - (is_unsigned(type) ? 0 : 1);
}

Number largest(ComponentType type) {
  if (is_float(type)) return decode(type, float_format(type).largest);
  return is_unsigned(type) ? all_bits(type) : sign_bit(type) - 1;
}

Number lowest(ComponentType type) {
  if (is_float(type)) return -largest(type);
  return is_unsigned(type) ? Number() : decode(type, sign_bit(type));
}

Number smallest_normal(ComponentType type) {
  return smallest_positive(type).scaled(is_float(type) ? precision(type) - 1 : 0);
}

Number smallest_positive(ComponentType type) {
  return decode(type, 1);
}

bool is_subnormal(ComponentType type, const Number& value) {
  return is_float(type) && !value.is_zero() && value.abs() < smallest_normal(type);
}

std::string value_text(ComponentType type, Bits bits) {
  const Number value = decode(type, bits);
  if (!is_float(type)) {
    return fmt::format("{}{}", value.negative() ? "-" : "", value.magnitude() << value.exponent());
  }
  if (type == ComponentType::F64) return fmt::format("{}", to_double(value));
  return fmt::format("{}", static_cast<float>(to_double(value)));
}

std::string describe(ComponentType type, Bits bits) {
  return fmt::format("{} (0x{:0{}x})", value_text(type, bits), bits, 2 * size_of(type));
}

Bits read_element(ComponentType type, ByteSpan bytes, std::uint64_t offset) {
  check_range(type, bytes.size(), offset);
  Bits bits = 0;
  std::memcpy(&bits, &bytes[offset], size_of(type));
  return bits;
}

void write_element(ComponentType type, std::span<std::uint8_t> bytes, std::uint64_t offset,
                   Bits bits) {
  check_range(type, bytes.size(), offset);
  std::memcpy(&bytes[offset], &bits, size_of(type));
}

Bytes pack(ComponentType type, std::span<const Bits> elements) {
  const std::size_t size = elements.size() * size_of(type);
  Bytes bytes(is_native(type) ? size : round_up<std::size_t>(size, 4));
  for (std::size_t i = 0; i < elements.size(); ++i) {
    write_element(type, bytes, i * size_of(type), elements[i]);
  }
  return bytes;
}

}  // namespace tilecheck::oracle
