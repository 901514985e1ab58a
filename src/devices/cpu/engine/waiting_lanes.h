#pragma once

#include <array>
#include <cstdint>
#include <limits>

#include "devices/cpu/lane_mask.h"

namespace tilecheck::cpu {

// The steps at which a wave's idle lanes wait, each with its lanes.
class WaitingLanes {
 public:
  bool empty() const { return top_ == 0; }
  // Past every step if none waits.
  std::uint32_t earliest() const { return steps_[top_]; }

  LaneMask take_earliest() {
    const std::size_t top = top_--;
    return {{low_[top], high_[top]}};
  }

  enum class Arrival : std::uint8_t { First, Later };
  Arrival add(std::uint32_t step, LaneMask lanes) {
    std::size_t place = top_;
    while (steps_[place] < step) --place;
    if (steps_[place] == step) {
      low_[place] |= lanes.words[0];
      high_[place] |= lanes.words[1];
      return Arrival::Later;
    }
    for (std::size_t i = top_++; i > place; --i) put(i + 1, steps_[i], {{low_[i], high_[i]}});
    put(place + 1, step, lanes);
    return Arrival::First;
  }

 private:
  void put(std::size_t place, std::uint32_t step, LaneMask lanes) {
    steps_[place] = step;
    low_[place] = lanes.words[0];
    high_[place] = lanes.words[1];
  }

  // The latest step first, after a sentinel. A mask's words are kept apart: one that is written as
  // two words and read as one vector stalls the processor.
  std::array<std::uint32_t, kMaxLanes + 1> steps_ = {std::numeric_limits<std::uint32_t>::max()};
  std::array<std::uint64_t, kMaxLanes + 1> low_{};
  std::array<std::uint64_t, kMaxLanes + 1> high_{};
  std::size_t top_ = 0;
};

}  // namespace tilecheck::cpu
