#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace tilecheck::cpu {

// Bytes that start on a cache line, and are kept from one use to the next.
class Scratch {
 public:
  Scratch() = default;
  explicit Scratch(std::size_t size) { reserve(size); }

  // New bytes are zero. Growing moves the old ones.
  std::uint8_t* reserve(std::size_t size) {
    if (lines_.size() * sizeof(Line) < size) lines_.resize(size / sizeof(Line) + 1);
    return data();
  }

  std::uint8_t* data() { return reinterpret_cast<std::uint8_t*>(lines_.data()); }
  const std::uint8_t* data() const { return reinterpret_cast<const std::uint8_t*>(lines_.data()); }

 private:
  struct alignas(64) Line {
    std::uint8_t bytes[64];
  };
  std::vector<Line> lines_;
};

}  // namespace tilecheck::cpu
