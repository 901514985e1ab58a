#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <span>
#include <vector>

namespace tilecheck {

static_assert(std::endian::native == std::endian::little, "buffers are read in host byte order");

using Bytes = std::vector<std::uint8_t>;
using ByteSpan = std::span<const std::uint8_t>;

template <typename T>
T read_unaligned(const std::uint8_t* from) {
  T value{};
  std::memcpy(&value, from, sizeof value);
  return value;
}

template <typename T>
void write_unaligned(std::uint8_t* to, T value) {
  std::memcpy(to, &value, sizeof value);
}

template <typename T>
constexpr T divide_up(T value, T divisor) {
  return (value + divisor - 1) / divisor;
}

template <typename T>
constexpr T round_up(T value, T multiple) {
  return divide_up(value, multiple) * multiple;
}

}  // namespace tilecheck
