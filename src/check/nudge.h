#pragma once

#include <atomic>
#include <cstdint>
#include <limits>
#include <memory>

#include "devices/cpu/linalg/operations.h"
#include "devices/cpu/observer.h"
#include "devices/cpu/profile.h"
#include "job/job.h"

// Makes the CPU device move each inexact result by as much as another device's rounding could.
// What is exact stays so. docs/comparing.md gives the amounts and their sources.
namespace tilecheck::check {

// What a sum's rounding depends on.
struct Terms {
  std::uint32_t count = 0;
  double magnitude = 0;  // The sum of their absolute values, which no partial sum exceeds.
  double unit = std::numeric_limits<double>::infinity();  // Each is a multiple of this power of 2.

  void add(double term);
};

// The value of the lowest bit that is set; infinite for a zero.
double lowest_bit(double value);
// The unit in the last place of a float type, at this value.
double ulp(ComponentType type, double value);

// Of a float type, to and from its bits. A finite value saturates.
double to_double(ComponentType type, std::uint64_t bits);
std::uint64_t to_bits(ComponentType type, double value);

// It may be used from many threads.
class Nudge {
 public:
  enum class Direction : std::uint8_t { Up, Down, Mixed };
  static constexpr std::uint32_t kWholeReach = std::numeric_limits<std::uint32_t>::max();

  struct Setting {
    Direction direction = Direction::Up;
    std::uint32_t reach = kWholeReach;  // The most units in the last place that one sum loses.
    std::uint64_t seed = 0;
  };

  explicit Nudge(Setting setting) : setting_(setting) {}

  const Setting& setting() const { return setting_; }
  // Whether anything was inexact.
  bool was_needed() const { return was_needed_; }
  void mark_as_needed();

  // Each term and each addition may lose a unit in the last place, unless no order loses anything.
  double error_of_sum(ComponentType type, const Terms& terms) const;
  // Equal bits at an equal `place` go the same way, so threads that agree on a value still do.
  std::uint64_t moved(ComponentType type, std::uint64_t bits, double error, std::uint64_t place);

 private:
  Setting setting_;
  std::atomic<bool> was_needed_ = false;
};

// For LinAlg operations, and for all other arithmetic. Both refer to the nudge.
// If the profile names devices that it was measured on, the products that were measured stay put.
std::unique_ptr<cpu::Operations> nudged_operations(Nudge& nudge, const cpu::Profile& profile);
std::unique_ptr<cpu::Observer> nudging_observer(Nudge& nudge);
// Whether the job has any such other arithmetic.
bool needs_nudging_observer(const job::Job& job);

}  // namespace tilecheck::check
