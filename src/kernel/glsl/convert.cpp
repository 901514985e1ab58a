#include "kernel/glsl/convert.h"

#include <cmath>
#include <limits>

namespace tilecheck::kernel::glsl {
namespace {

using enum ComponentType;

struct FloatFormat {
  int exponent_bits = 0;
  int mantissa_bits = 0;
  // GLSL's functions from the driver's type to bits, and back.
  std::string_view to_bits;
  std::string_view from_bits;

  int bias() const { return (1 << (exponent_bits - 1)) - 1; }
};

FloatFormat format_of(ComponentType type) {
  switch (type) {
    case E4M3FN: return {4, 3, "floate4m3BitsToUintEXT", "uintBitsToFloate4m3EXT"};
    case E5M2: return {5, 2, "floate5m2BitsToUintEXT", "uintBitsToFloate5m2EXT"};
    case BFloat16: return {8, 7, "bfloat16BitsToUintEXT", "uintBitsToBFloat16EXT"};
    case F16: return {5, 10, "float16BitsToUint16", "uint16BitsToFloat16"};
    case F32: return {8, 23, "floatBitsToUint", "uintBitsToFloat"};
    default: return {11, 52, "doubleBitsToUint64", "uint64BitsToDouble"};
  }
}

constexpr bool is_held_as_bits(ComponentType type) {
  return is_float(type) && !is_native(type);
}

// The bits of an integer's magnitude.
constexpr std::uint32_t digits(ComponentType type) {
  return 8 * size_of(type) - (is_unsigned(type) ? 0 : 1);
}

constexpr std::uint64_t largest(ComponentType type) {
  return std::numeric_limits<std::uint64_t>::max() >> (64 - digits(type));
}

constexpr std::string_view kEncode =
    R"(struct FloatFormat_ { int exponent_bits; int mantissa_bits; bool has_infinity; };

// The bits of the value nearest to significand * 2^exponent, with ties to even.
uint64_t encode_(FloatFormat_ to, bool negative, uint64_t significand, int exponent) {
  const int width = to.exponent_bits + to.mantissa_bits;
  const uint64_t sign_bit = negative ? 1ul << width : 0ul;
  if (significand == 0ul) return sign_bit;
  const uint high = uint(significand >> 32);
  const int top = high != 0u ? 32 + findMSB(high) : findMSB(uint(significand));
  const int least = 2 - (1 << (to.exponent_bits - 1));
  const int scale = max(top + exponent, least);
  const int dropped = min(scale - to.mantissa_bits - exponent, 63);
  uint64_t kept = dropped <= 0 ? significand << -dropped : significand >> dropped;
  if (dropped > 0) {
    const uint64_t rest = significand - (kept << dropped);
    if (rest + (kept & 1ul) > 1ul << (dropped - 1)) ++kept;
  }
  const uint64_t overflow = (1ul << width) - (to.has_infinity ? 1ul << to.mantissa_bits : 1ul);
  return sign_bit | min((uint64_t(scale - least) << to.mantissa_bits) + kept, overflow);
})";

constexpr std::string_view kReencode =
    R"(uint64_t reencode_(FloatFormat_ from, FloatFormat_ to, uint64_t bits) {
  const int width = from.exponent_bits + from.mantissa_bits;
  const bool negative = bits >> width != 0ul;
  const uint64_t magnitude = bits & ((1ul << width) - 1ul);
  const uint64_t one = 1ul << from.mantissa_bits;
  const uint64_t special = (1ul << width) - (from.has_infinity ? one : 1ul);
  if (magnitude == special && from.has_infinity) return encode_(to, negative, 1ul, 2000);
  if (magnitude >= special) return (1ul << (to.exponent_bits + to.mantissa_bits)) - 1ul;
  const int field = int(magnitude >> from.mantissa_bits);
  const int bias = (1 << (from.exponent_bits - 1)) - 1;
  return encode_(to, negative, (magnitude & (one - 1ul)) + (field == 0 ? 0ul : one),
                 max(field, 1) - bias - from.mantissa_bits);
})";

std::string format_argument(ComponentType type) {
  const FloatFormat format = format_of(type);
  return fmt::format("FloatFormat_({}, {}, {})", format.exponent_bits, format.mantissa_bits,
                     type != E4M3FN);
}

std::string bits_of(ComponentType type, std::string_view value) {
  if (is_held_as_bits(type)) return fmt::format("uint64_t({})", value);
  return fmt::format("uint64_t({}({}))", format_of(type).to_bits, value);
}

std::string with_bits(ComponentType type, std::string_view bits) {
  std::string narrowed = fmt::format("uint{}_t({})", 8 * size_of(type), bits);
  if (is_held_as_bits(type)) return narrowed;
  return fmt::format("{}({})", format_of(type).from_bits, narrowed);
}

std::string by_driver(Source& source, ComponentType from, ComponentType to,
                      std::string_view value) {
  std::string result =
      fmt::format("{}({})", source.driver_type(to), as_driver_type(source, from, value));
  return is_held_as_bits(to) ? fmt::format("{}({})", format_of(to).to_bits, result) : result;
}

// Each of these four gives the body of a function of `x`.

std::string integer_to_integer(Source& source, ComponentType from, ComponentType to) {
  const std::uint64_t high = std::min(largest(from), largest(to));
  const std::int64_t low =
      is_unsigned(from) || is_unsigned(to) ? 0 : -static_cast<std::int64_t>(high) - 1;
  return fmt::format("  return {0}(clamp(x, {1}({2}l), {1}({3}l)));", source.scalar_type(to),
                     source.scalar_type(from), low, high);
}

std::string integer_to_float(Source& source, ComponentType from, ComponentType to) {
  source.define(std::string(kEncode));
  return fmt::format(
      "  const bool negative = {};\n"
      "  const uint64_t magnitude = negative ? 0ul - uint64_t(int64_t(x)) : uint64_t(x);\n"
      "  return {};",
      is_unsigned(from) ? "false" : "int64_t(x) < 0l",
      with_bits(to, fmt::format("encode_({}, negative, magnitude, 0)", format_argument(to))));
}

// Vulkan truncates, and leaves a result out of range undefined. roundEven need not honour an
// infinity, so it only sees values in range.
std::string float_to_integer(Source& source, ComponentType from, ComponentType to) {
  const std::string wide = from == F64 ? "double" : "float";
  const std::string widened =
      is_held_as_bits(from) ? converted(source, from, F32, "x") : fmt::format("{}(x)", wide);
  const std::string limit = fmt::format("{:.1f}{}", std::ldexp(1.0, static_cast<int>(digits(to))),
                                        from == F64 ? "lf" : "");
  const std::string type = source.scalar_type(to);
  const std::string high = fmt::format("{}({}ul)", type, largest(to));
  return fmt::format(
      "  const {0} value = {1};\n"
      "  if (isnan(value)) return {2}(0);\n"
      "  if (value <= {3}) return ~{4};\n"
      "  if (value >= {5}) return {4};\n"
      "  const {0} rounded = roundEven(value);\n"
      "  return rounded >= {5} ? {4} : {2}(rounded);",
      wide, widened, type, is_unsigned(to) ? "0.0" : '-' + limit, high, limit);
}

std::string float_to_float(Source& source, ComponentType from, ComponentType to) {
  source.define(std::string(kEncode));
  source.define(std::string(kReencode));
  std::string body;
  if (promise(source.target(), from, to) == Promise::NormalValues) {
    body = fmt::format("  if (!({})) return {};\n", is_unpromised(from, to, "x"),
                       by_driver(source, from, to, "x"));
  }
  return fmt::format("{}  return {};", body,
                     with_bits(to, fmt::format("reencode_({}, {}, {})", format_argument(from),
                                               format_argument(to), bits_of(from, "x"))));
}

}  // namespace

Promise promise(const GlslTarget& target, ComponentType from, ComponentType to) {
  if (from == to) return Promise::AllValues;
  if (!is_float(to)) {
    const bool widens =
        !is_float(from) && is_unsigned(from) == is_unsigned(to) && size_of(from) < size_of(to);
    return widens ? Promise::AllValues : Promise::None;
  }
  // RoundingModeRTE governs IEEE 754's formats only.
  if (!is_float(from)) return is_native(to) ? Promise::AllValues : Promise::None;
  const auto offered = [&](ComponentType type) {
    return is_native(type) || among(target.extra_floats, type);
  };
  if (!offered(from) || !offered(to) || size_of(from) == size_of(to)) return Promise::None;
  return among(target.keeps_subnormals, from) && among(target.keeps_subnormals, to)
             ? Promise::AllValues
             : Promise::NormalValues;
}

std::string is_unpromised(ComponentType from, ComponentType to, std::string_view value) {
  const FloatFormat format = format_of(from);
  const std::uint64_t least_normal_exponent = std::max(1, 1 + format.bias() - format_of(to).bias());
  const std::uint64_t all_ones = (std::uint64_t{1} << (8 * size_of(from) - 1)) - 1;
  const std::string magnitude = fmt::format("({} & {:#x}ul)", bits_of(from, value), all_ones);
  std::string subnormal =
      fmt::format("{} < {:#x}ul", magnitude, least_normal_exponent << format.mantissa_bits);
  if (is_native(from) && is_native(to)) return subnormal;
  // SignedZeroInfNanPreserve is sure to keep a NaN only between IEEE 754's formats.
  const std::uint64_t last_number =
      from == E4M3FN ? all_ones - 1 : all_ones >> format.mantissa_bits << format.mantissa_bits;
  return fmt::format("{} || {} > {:#x}ul", subnormal, magnitude, last_number);
}

std::string converted(Source& source, ComponentType from, ComponentType to,
                      std::string_view value) {
  if (from == to) return std::string(value);
  const Promise promised = promise(source.target(), from, to);
  if (promised == Promise::AllValues) return by_driver(source, from, to, value);

  source.emulate(promised == Promise::None ? "conversion" : "conversion of special values");
  const auto body = is_float(from) ? (is_float(to) ? float_to_float : float_to_integer)
                                   : (is_float(to) ? integer_to_float : integer_to_integer);
  const std::string function = fmt::format("{}_to_{}_", name(from), name(to));
  source.define(fmt::format("{} {}({} x) {{\n{}\n}}", source.scalar_type(to), function,
                            source.scalar_type(from), body(source, from, to)));
  return fmt::format("{}({})", function, value);
}

std::string as_driver_type(Source& source, ComponentType type, std::string_view value) {
  if (!is_held_as_bits(type)) return std::string(value);
  source.driver_type(type);  // For its extension.
  return fmt::format("{}({})", format_of(type).from_bits, value);
}

}  // namespace tilecheck::kernel::glsl
