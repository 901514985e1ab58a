#include "oracle/number.h"

#include <bit>

#include "oracle/encoding.h"

namespace tilecheck::oracle {
namespace {

std::strong_ordering compare_magnitudes(const Number& a, const Number& b) {
  if (a.is_infinite() || b.is_infinite()) return a.is_infinite() <=> b.is_infinite();
  if (a.is_zero() || b.is_zero()) return b.is_zero() <=> a.is_zero();
  if (a.top() != b.top()) return a.top() <=> b.top();
  const auto aligned = [](std::uint64_t bits) { return bits << std::countl_zero(bits); };
  return aligned(a.magnitude()) <=> aligned(b.magnitude());
}

}  // namespace

Number::Number(bool negative, std::uint64_t magnitude, std::int32_t exponent)
    : negative_(negative) {
  if (magnitude == 0) return;
  const int zeros = std::countr_zero(magnitude);
  magnitude_ = magnitude >> zeros;
  exponent_ = exponent + zeros;
}

Number::Number(double value) : Number(decode(ComponentType::F64, std::bit_cast<Bits>(value))) {}

Number Number::infinity(bool negative) {
  Number number(negative, 0, 0);
  number.kind_ = Kind::Infinite;
  return number;
}

Number Number::nan() {
  Number number;
  number.kind_ = Kind::NaN;
  return number;
}

std::int32_t Number::top() const {
  return exponent_ + 64 - std::countl_zero(magnitude_);
}

Number Number::operator-() const {
  Number result = *this;
  result.negative_ = !negative_;
  return result;
}

Number Number::scaled(std::int32_t power) const {
  return is_finite() ? Number(negative_, magnitude_, exponent_ + power) : *this;
}

std::partial_ordering Number::operator<=>(const Number& other) const {
  if (is_nan() || other.is_nan()) return std::partial_ordering::unordered;
  if (is_zero() && other.is_zero()) return std::partial_ordering::equivalent;
  if (negative_ != other.negative_) return other.negative_ <=> negative_;
  return negative_ ? compare_magnitudes(other, *this) : compare_magnitudes(*this, other);
}

}  // namespace tilecheck::oracle
