#include "oracle/acceptable.h"

#include <fmt/core.h>

#include "oracle/case_error.h"

namespace tilecheck::oracle {
namespace {

template <typename Rule>
AcceptableMatrix each_element(const Matrix& matrix, ComponentType type, const Rule& rule) {
  AcceptableMatrix result{type, matrix.shape};
  result.elements.reserve(matrix.bits.size());
  for (const Bits bits : matrix.bits) result.elements.push_back(rule(bits));
  return result;
}

// The two values of the type that enclose `value`. Beyond the largest, they are the largest and
// infinity, for which F8_E4M3FN has NaN.
Acceptable neighbours(ComponentType type, const Number& value) {
  const Bits down = encode(type, value, Rounding::Down);
  const Bits up = encode(type, value, Rounding::Up);
  if (decode(type, down).is_nan() || decode(type, up).is_nan()) {
    const Bits limit = encode(type, value.negative() ? lowest(type) : largest(type));
    return {.low = limit, .high = limit, .or_nan = true};
  }
  return {down, up};
}

}  // namespace

Acceptable Acceptable::same_value(ComponentType type, Bits bits) {
  if (!is_float(type)) return exactly(bits);
  const Number value = decode(type, bits);
  return {bits, bits, value.is_zero(), value.is_nan()};
}

Acceptable Acceptable::anything(ComponentType type) {
  const auto end = [&](bool negative) {
    const Number finite = negative ? lowest(type) : largest(type);
    return encode_exactly(type, Number::infinity(negative)).value_or(encode(type, finite));
  };
  return {.low = end(true), .high = end(false), .or_nan = is_float(type)};
}

bool Acceptable::accepts(ComponentType type, Bits bits) const {
  if (bits == low || bits == high) return true;
  const Number value = decode(type, bits);
  if (value.is_nan()) return or_nan;
  if (value.is_zero() && or_zero) return true;
  return low != high && decode(type, low) <= value && value <= decode(type, high);
}

Bits Acceptable::nearest(ComponentType type, Bits bits) const {
  if (accepts(type, bits)) return bits;
  if (exact) return *exact;
  return decode(type, bits) > decode(type, high) ? high : low;
}

bool Acceptable::is_vague(ComponentType type) const {
  // What is left of a sum that cancels has either sign, and is still far below any of its terms.
  if (low == high || (exact && decode(type, *exact).is_zero())) return false;
  return (decode(type, low) < 0 && decode(type, high) > 0) || *this == anything(type);
}

std::optional<Bits> Acceptable::only() const {
  if (low != high || or_zero || or_nan) return std::nullopt;
  return low;
}

std::string describe(ComponentType type, const Acceptable& acceptable) {
  if (acceptable == Acceptable::anything(type)) return "anything";
  const Number low = decode(type, acceptable.low);
  if (low.is_nan() && acceptable.or_nan) return "any NaN";
  std::string text = describe(type, acceptable.low);
  if (acceptable.high != acceptable.low) text += " to " + describe(type, acceptable.high);
  if (acceptable.exact)
    text = fmt::format("{}, or from {}", describe(type, *acceptable.exact), text);
  if (acceptable.or_zero) text += low.is_zero() ? " of either sign" : " or 0";
  return acceptable.or_nan ? text + " or NaN" : text;
}

AcceptableMatrix same_bits(const Matrix& matrix) {
  return each_element(matrix, matrix.type, Acceptable::exactly);
}

AcceptableMatrix same_values(const Matrix& matrix) {
  return each_element(matrix, matrix.type,
                      [&](Bits bits) { return Acceptable::same_value(matrix.type, bits); });
}

AcceptableMatrix uniformly(ComponentType type, Shape shape, const Acceptable& each) {
  return {type, shape, std::vector<Acceptable>(shape.elements(), each)};
}

bool may_flush_subnormals(ComponentType type) {
  return type == ComponentType::F32 || type == ComponentType::BFloat16;
}

Acceptable rounded_once(ComponentType type, const Number& value) {
  Acceptable result = neighbours(type, value);
  result.or_zero = value.is_zero() || (may_flush_subnormals(type) && is_subnormal(type, value));
  return result;
}

Acceptable converted(ComponentType from, Bits bits, ComponentType to) {
  const Number value = decode(from, bits);
  if (value.is_nan()) {
    // The rules do not say which integer a NaN becomes.
    return is_float(to) ? Acceptable::same_value(to, encode(to, value)) : Acceptable::anything(to);
  }
  if (!is_float(to)) return Acceptable::exactly(encode(to, value));
  if (!is_float(from)) {
    const Bits nearest = encode(to, value);
    const bool may_saturate = is_fp8(to) && !decode(to, nearest).is_finite();
    return may_saturate ? neighbours(to, value) : Acceptable::exactly(nearest);
  }
  Acceptable result = neighbours(to, value);
  result.or_zero = (may_flush_subnormals(from) || may_flush_subnormals(to)) &&
                   is_subnormal(ComponentType::F32, value);
  return result;
}

AcceptableMatrix converted(const Matrix& matrix, ComponentType to) {
  return each_element(matrix, to, [&](Bits bits) { return converted(matrix.type, bits, to); });
}

Matrix converted_uniquely(const Matrix& matrix, ComponentType to) {
  Matrix result{to, matrix.shape};
  for (const Bits bits : matrix.bits) {
    const std::optional<Bits> only = converted(matrix.type, bits, to).only();
    if (!only) {
      throw CaseError(fmt::format("the {} value {} has several legal conversions to {}",
                                  spec_name(matrix.type), describe(matrix.type, bits),
                                  spec_name(to)));
    }
    result.bits.push_back(*only);
  }
  return result;
}

}  // namespace tilecheck::oracle
