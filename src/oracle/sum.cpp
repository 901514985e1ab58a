#include "oracle/sum.h"

#include <fmt/core.h>

#include <algorithm>

#include "oracle/acceptable.h"
#include "oracle/case_error.h"

namespace tilecheck::oracle {
namespace {

[[noreturn]] void refuse(const Number& a, char operation, const Number& b) {
  throw CaseError(
      fmt::format("{} {} {} has no exact value of 64 bits", to_double(a), operation, to_double(b)));
}

Matrix sum_each(const Matrix& start, std::span<const Matrix> addends, std::uint64_t times) {
  for (const Matrix& addend : addends) {
    if (addend.shape != start.shape) {
      throw CaseError(fmt::format("cannot add {} to {}", name(addend.shape), name(start.shape)));
    }
  }
  return matrix_of(start.type, start.shape, [&](Coordinate at) {
    Sum sum;
    sum.add(start.at(at));
    for (const Matrix& addend : addends) sum.add(addend.at(at), times);
    return sum.total(start.type);
  });
}

}  // namespace

Number operator+(const Number& a, const Number& b) {
  if (!a.is_finite() || !b.is_finite()) refuse(a, '+', b);
  if (b.is_zero()) return a.is_zero() ? Number() : a;
  if (a.is_zero()) return b;
  const std::int32_t exponent = std::min(a.exponent(), b.exponent());
  if (std::max(a.top(), b.top()) - exponent > 64) refuse(a, '+', b);
  const std::uint64_t x = a.magnitude() << (a.exponent() - exponent);
  const std::uint64_t y = b.magnitude() << (b.exponent() - exponent);
  if (a.negative() != b.negative()) {
    if (x == y) return {};
    return x > y ? Number(a.negative(), x - y, exponent) : Number(b.negative(), y - x, exponent);
  }
  if (x + y < x) refuse(a, '+', b);
  return {a.negative(), x + y, exponent};
}

Number operator-(const Number& a, const Number& b) {
  return a + -b;
}

Number operator*(const Number& a, const Number& b) {
  std::uint64_t magnitude = 0;
  if (!a.is_finite() || !b.is_finite() ||
      __builtin_mul_overflow(a.magnitude(), b.magnitude(), &magnitude)) {
    refuse(a, '*', b);
  }
  return {a.negative() != b.negative(), magnitude, a.exponent() + b.exponent()};
}

void Sum::add(const Number& term, std::uint64_t times) {
  Number& side = term.negative() ? negative_ : positive_;
  side = side + term.abs() * times;
  if (!term.is_zero()) quantum_ = std::min(quantum_, term.exponent());
}

void Sum::add(const Number& positive, const Number& negative, std::int32_t quantum) {
  positive_ = positive_ + positive;
  negative_ = negative_ + negative;
  if (!positive.is_zero() || !negative.is_zero()) quantum_ = std::min(quantum_, quantum);
}

// Every partial sum is a multiple of 2^quantum between -negative and positive.
bool Sum::is_exact_in(ComponentType type) const {
  const Number& reach = positive_ < negative_ ? negative_ : positive_;
  if (reach.is_zero()) return true;
  if (positive_ > largest(type) || -negative_ < lowest(type)) return false;
  const Number finest =
      may_flush_subnormals(type) ? smallest_normal(type) : smallest_positive(type);
  if (quantum_ < finest.exponent()) return false;
  return !is_float(type) || reach.top() - quantum_ <= precision(type);
}

Number Sum::total(ComponentType type) const {
  if (!is_exact_in(type)) {
    throw CaseError(fmt::format("partial sums from {} to {}, in steps of 2^{}, {} {}",
                                to_double(Number() - negative_), to_double(positive_), quantum_,
                                is_float(type) ? "are not all exact in" : "do not all fit",
                                spec_name(type)));
  }
  return positive_ - negative_;
}

Matrix exact_sum(const Matrix& start, std::span<const Matrix> addends) {
  return sum_each(start, addends, 1);
}

Matrix exact_sum(const Matrix& start, const Matrix& addend, std::uint64_t times) {
  return sum_each(start, {&addend, 1}, times);
}

}  // namespace tilecheck::oracle
