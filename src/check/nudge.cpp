#include "check/nudge.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "devices/cpu/numeric/float_format.h"
#include "support/random.h"

namespace tilecheck::check {
namespace {

// With the format as a constant, the two common types take a few instructions.
template <typename Use>
auto with_format(ComponentType type, const Use& use) {
  if (type == ComponentType::F16) return use(cpu::format_of(ComponentType::F16));
  if (type == ComponentType::F32) return use(cpu::format_of(ComponentType::F32));
  constexpr cpu::FloatFormat kBinary64{11, cpu::binary64::kFractionBits};
  return use(type == ComponentType::F64 ? kBinary64 : cpu::format_of(type));
}

}  // namespace

void Terms::add(double term) {
  ++count;
  magnitude += std::abs(term);
  unit = std::min(unit, lowest_bit(term));
}

double lowest_bit(double value) {
  if (value == 0 || !std::isfinite(value)) return std::numeric_limits<double>::infinity();
  const auto bits = std::bit_cast<std::uint64_t>(std::abs(value));
  if ((bits & (cpu::binary64::kHiddenBit - 1)) == 0) return std::abs(value);
  return std::abs(value) - std::bit_cast<double>(bits & (bits - 1));
}

double ulp(ComponentType type, double value) {
  return with_format(type, [=](cpu::FloatFormat format) {
    return std::ldexp(1.0,
                      std::max(std::ilogb(value), format.min_exponent()) - format.fraction_bits);
  });
}

double to_double(ComponentType type, std::uint64_t bits) {
  if (type == ComponentType::F64) return std::bit_cast<double>(bits);
  return with_format(type, [=](cpu::FloatFormat format) {
    return cpu::decode(format, static_cast<std::uint32_t>(bits));
  });
}

std::uint64_t to_bits(ComponentType type, double value) {
  if (type == ComponentType::F64) return std::bit_cast<std::uint64_t>(value);
  return with_format(type, [=](cpu::FloatFormat format) {
    const double largest = cpu::decode(format, format.first_special() - 1);
    return cpu::encode(format, std::isfinite(value) ? std::clamp(value, -largest, largest) : value);
  });
}

// A store alone would pass its cache line from thread to thread.
void Nudge::mark_as_needed() {
  if (!was_needed_) was_needed_ = true;
}

double Nudge::error_of_sum(ComponentType type, const Terms& terms) const {
  if (!std::isfinite(terms.magnitude)) return 0;
  const double step = ulp(type, terms.magnitude);
  if (step <= terms.unit) return 0;
  return step * std::min(terms.count + 1, setting_.reach);
}

std::uint64_t Nudge::moved(ComponentType type, std::uint64_t bits, double error,
                           std::uint64_t place) {
  const double value = to_double(type, bits);
  if (!(error > 0) || !std::isfinite(error) || !std::isfinite(value)) return bits;
  mark_as_needed();
  bool up = setting_.direction == Direction::Up;
  if (setting_.direction == Direction::Mixed) {
    up = Random(Random(place + (setting_.seed << 32)).bits() ^ bits).below(2) == 0;
  }
  return to_bits(type, up ? value + error : value - error);
}

}  // namespace tilecheck::check
