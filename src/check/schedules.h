#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <utility>
#include <vector>

#include "check/variations.h"

namespace tilecheck::check {

// Finds the bytes that depend on which wave or lane comes first at an atomic operation. Another
// choice of the device also shifts that order, which is no fault. It refers to the run.
class Schedules {
 public:
  explicit Schedules(const CheckedRun& run) : run_(run) {}

  // Gives each such byte of the variation's outputs the value that it has in the run's. Returns
  // how many there are in each buffer.
  std::vector<std::uint64_t> set_aside(const Variation& variation, std::span<job::Buffer> outputs);

 private:
  // A store of one dispatch, from 1.
  using Writer = std::uint16_t;

  struct Sample {
    std::vector<job::Buffer> outputs;
    std::vector<std::vector<Writer>> writers;  // The last of each byte; empty if nothing wrote any.
  };

  class Recorder;

  std::vector<Sample> sample(const Variation& variation);

  const CheckedRun& run_;
  std::map<std::pair<std::size_t, SiteId>, Writer> writers_;
  std::vector<Sample> usual_;
};

}  // namespace tilecheck::check
