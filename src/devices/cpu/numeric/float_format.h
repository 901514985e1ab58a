#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

#include "devices/cpu/choices.h"
#include "spec/component_type.h"

// The float types that are narrower than a double, and the one place that rounds to them.
namespace tilecheck::cpu {

struct FloatFormat {
  int exponent_bits = 0;
  int fraction_bits = 0;
  bool has_infinity = true;  // Without it, only the last code of each sign is a NaN.

  constexpr int min_exponent() const { return 2 - (1 << (exponent_bits - 1)); }
  constexpr std::uint32_t sign_bit() const { return 1U << (exponent_bits + fraction_bits); }
  constexpr std::uint32_t fraction_mask() const { return (1U << fraction_bits) - 1; }
  // The code after the largest number: infinity, or else the NaN.
  constexpr std::uint32_t first_special() const {
    return sign_bit() - 1 - (has_infinity ? fraction_mask() : 0);
  }
  constexpr bool is_fp8() const { return exponent_bits + fraction_bits == 7; }
};

constexpr FloatFormat format_of(ComponentType type) {
  switch (type) {
    case ComponentType::E4M3FN: return {4, 3, false};
    case ComponentType::E5M2: return {5, 2};
    case ComponentType::F16: return {5, 10};
    case ComponentType::BFloat16: return {8, 7};
    default: return {8, 23};
  }
}

namespace binary64 {
inline constexpr int kFractionBits = 52;
inline constexpr int kBias = 1023;
inline constexpr std::uint64_t kSign = std::uint64_t{1} << 63;
inline constexpr std::uint64_t kHiddenBit = std::uint64_t{1} << kFractionBits;
inline constexpr std::uint64_t kInfinity = 0x7ff * kHiddenBit;
inline constexpr std::uint64_t kQuietNan = kInfinity | (kHiddenBit >> 1);
}  // namespace binary64

// Exact. A NaN becomes quiet and keeps its sign and payload, here and in `encode`, as it does in
// the conversion instructions of x86 and Arm.
constexpr double decode(FloatFormat format, std::uint32_t code) {
  using namespace binary64;
  const std::uint64_t sign = (code & format.sign_bit()) != 0 ? kSign : 0;
  const std::uint32_t magnitude = code & (format.sign_bit() - 1);
  const std::uint64_t aligned = std::uint64_t{magnitude} << (kFractionBits - format.fraction_bits);
  if (magnitude >= format.first_special()) {
    const bool infinite = format.has_infinity && magnitude == format.first_special();
    return std::bit_cast<double>(sign | aligned | (infinite ? kInfinity : kQuietNan));
  }
  const std::uint64_t min_normal = kHiddenBit * (kBias + format.min_exponent());
  if (magnitude > format.fraction_mask()) {
    return std::bit_cast<double>(sign | (aligned + min_normal - kHiddenBit));
  }
  const double subnormal =
      std::bit_cast<double>(min_normal | aligned) - std::bit_cast<double>(min_normal);
  return std::bit_cast<double>(sign | std::bit_cast<std::uint64_t>(subnormal));
}

constexpr std::uint32_t encode(FloatFormat format, double value,
                               Rounding rounding = Rounding::NearestEven,
                               Fp8Overflow overflow = Fp8Overflow::Saturate) {
  using namespace binary64;
  const auto bits = std::bit_cast<std::uint64_t>(value);
  const std::uint32_t sign = (bits & kSign) != 0 ? format.sign_bit() : 0;
  const std::uint64_t magnitude = bits & ~kSign;
  const int spare_bits = kFractionBits - format.fraction_bits;
  if (magnitude > kInfinity) {
    const auto payload = static_cast<std::uint32_t>((magnitude | kQuietNan) >> spare_bits);
    return sign | format.first_special() | (payload & format.fraction_mask());
  }
  if (magnitude == kInfinity && format.has_infinity) return sign | format.first_special();

  const int exponent = static_cast<int>(magnitude >> kFractionBits) - kBias;
  const int kept_exponent = std::max(exponent, format.min_exponent());
  const int shift = std::min(spare_bits + kept_exponent - exponent, 63);
  std::uint64_t significand = (magnitude & (kHiddenBit - 1)) | kHiddenBit;
  if (rounding == Rounding::NearestEven) {
    significand += (std::uint64_t{1} << (shift - 1)) - 1 + ((significand >> shift) & 1);
  }
  // The hidden bit, and any carry out of the fraction, step the exponent field.
  const std::uint64_t code =
      (static_cast<std::uint64_t>(kept_exponent - format.min_exponent()) << format.fraction_bits) +
      (significand >> shift);
  if (code < format.first_special()) return sign | static_cast<std::uint32_t>(code);
  const bool saturates =
      format.is_fp8() ? overflow == Fp8Overflow::Saturate : rounding == Rounding::TowardZero;
  return sign | (format.first_special() - (saturates ? 1 : 0));
}

}  // namespace tilecheck::cpu
