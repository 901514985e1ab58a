#pragma once

#include <cmath>
#include <concepts>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "spec/component_type.h"

// Between component types and the machine's own.
namespace tilecheck::cpu {

template <typename T>
const std::uint8_t* bytes_of(const T* values) {
  return reinterpret_cast<const std::uint8_t*>(values);
}

template <typename T>
std::uint8_t* bytes_of(T* values) {
  return reinterpret_cast<std::uint8_t*>(values);
}

// Calls `visit` with a zero of the machine integer that has the size and sign of `type`. For a
// float type that is a signed integer.
template <typename Visitor>
void with_integer(ComponentType type, const Visitor& visit) {
  const bool no_sign = is_unsigned(type);
  switch (size_of(type)) {
    case 1: return no_sign ? visit(std::uint8_t{}) : visit(std::int8_t{});
    case 2: return no_sign ? visit(std::uint16_t{}) : visit(std::int16_t{});
    case 4: return no_sign ? visit(std::uint32_t{}) : visit(std::int32_t{});
    default: return no_sign ? visit(std::uint64_t{}) : visit(std::int64_t{});
  }
}

// Toward zero, and a NaN gives 0.
template <std::integral T>
T saturate_to(double value) {
  using Limits = std::numeric_limits<T>;
  if (std::isnan(value)) return 0;
  if (value <= static_cast<double>(Limits::min())) return Limits::min();
  if (value >= static_cast<double>(Limits::max())) return Limits::max();
  return static_cast<T>(value);
}

}  // namespace tilecheck::cpu
