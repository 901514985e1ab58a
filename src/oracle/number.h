#pragma once

#include <compare>
#include <concepts>
#include <cstdint>

namespace tilecheck::oracle {

// The exact value of an element of any component type: magnitude * 2^exponent, with a sign that
// zero keeps too. The magnitude is odd unless it is zero, so equal numbers have equal members.
class Number {
 public:
  constexpr Number() = default;
  Number(bool negative, std::uint64_t magnitude, std::int32_t exponent);
  // These are implicit so that a table of values reads as {1, -2, 0.5}.
  Number(double value);  // NOLINT(google-explicit-constructor)
  template <std::integral Integer>
  Number(Integer value)  // NOLINT(google-explicit-constructor)
      : Number(value < Integer{},
               value < Integer{} ? 0 - static_cast<std::uint64_t>(value)
                                 : static_cast<std::uint64_t>(value),
               0) {}

  static Number infinity(bool negative = false);
  static Number nan();

  bool is_finite() const { return kind_ == Kind::Finite; }
  bool is_infinite() const { return kind_ == Kind::Infinite; }
  bool is_nan() const { return kind_ == Kind::NaN; }
  bool is_zero() const { return is_finite() && magnitude_ == 0; }
  bool negative() const { return negative_; }
  std::uint64_t magnitude() const { return magnitude_; }
  std::int32_t exponent() const { return exponent_; }
  // The least t with |value| < 2^t, for a finite number that is not zero.
  std::int32_t top() const;

  Number operator-() const;
  Number abs() const { return negative_ ? -*this : *this; }
  // Times 2^power.
  Number scaled(std::int32_t power) const;

  // As numbers: the two zeros are equal, and a NaN is unordered.
  std::partial_ordering operator<=>(const Number& other) const;
  bool operator==(const Number& other) const { return (*this <=> other) == 0; }

 private:
  enum class Kind : std::uint8_t { Finite, Infinite, NaN };

  std::uint64_t magnitude_ = 0;
  std::int32_t exponent_ = 0;
  bool negative_ = false;
  Kind kind_ = Kind::Finite;
};

}  // namespace tilecheck::oracle
