#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <unordered_map>
#include <vector>

#include "check/checks/shadow.h"

namespace tilecheck::check {

// Which earlier accesses of a dispatch happen before what a wave does now. A read is finished once
// its threads have met; a write must pass a memory barrier of its space first. Threads meet at a
// group barrier, or when one makes an atomic operation and a later one uses the result of another.
class Ordering {
 public:
  void begin_dispatch(std::uint32_t waves) {
    released_by_group_.clear();
    group_ = {};
    acquired_.resize(waves);
  }

  void begin_group(std::uint32_t number) {
    if (group_.to_device.reads != 0) released_by_group_[group_.number] = group_.to_device;
    group_ = {.number = number};
    std::ranges::fill(acquired_, 0);
  }

  Stamp stamp(SiteId site, std::uint16_t wave) const {
    return {group_.number, group_.now, site, wave};
  }

  void fence(const program::BarrierMode& mode) {
    ++group_.now;
    if (mode.orders_group_shared) group_.fenced[index_of(Space::GroupShared)] = group_.now;
    if (mode.orders_buffers) group_.fenced[index_of(Space::Buffer)] = group_.now;
    if (mode.device_scope) group_.fenced_for_device = group_.now;
  }

  void meet() {
    group_.met = {++group_.now, group_.fenced};
    group_.acquired = std::ranges::max(acquired_);
  }

  void release(Space through) {
    group_.released = {++group_.now, group_.fenced};
    if (through == Space::Buffer) group_.to_device = {group_.now, {0, group_.fenced_for_device}};
  }

  void acquire(std::uint32_t wave) { acquired_[wave] = ++group_.now; }

  // Whether the threads have met since, whatever memory that ordered.
  bool met_since(const Stamp& earlier) const { return earlier.time < group_.met.reads; }

  bool happens_before(const Stamp& earlier, Effect effect, Space space, std::uint16_t wave) const {
    if (earlier.time == 0) return true;
    if (earlier.group != group_.number) {
      // Each group has its own group-shared memory.
      if (space == Space::GroupShared) return true;
      if (acquired(wave) == 0) return false;
      const auto released = released_by_group_.find(earlier.group);
      return released != released_by_group_.end() &&
             released->second.covers(earlier, effect, space);
    }
    return group_.met.covers(earlier, effect, space) || acquired_.size() == 1 ||
           (earlier.wave == wave && wave != Stamp::kWholeGroup) ||
           (earlier.time < acquired(wave) && group_.released.covers(earlier, effect, space));
  }

 private:
  using Time = std::uint32_t;

  // The accesses that came before these times are finished.
  struct Horizon {
    Time reads = 0;
    std::array<Time, 2> writes{};  // By space.

    bool covers(const Stamp& stamp, Effect effect, Space space) const {
      return stamp.time < (effect == Effect::Read ? reads : writes[index_of(space)]);
    }
  };

  struct Group {
    std::uint32_t number = 0;
    Time now = 1;
    std::array<Time, 2> fenced{};  // By space.
    Time fenced_for_device = 0;
    Time acquired = 0;  // By any wave, before they last met.
    Horizon met;
    Horizon released;
    Horizon to_device;
  };

  Time acquired(std::uint16_t wave) const {
    return wave == Stamp::kWholeGroup ? group_.acquired
                                      : std::max(group_.acquired, acquired_[wave]);
  }

  Group group_;
  std::vector<Time> acquired_;  // By wave.
  std::unordered_map<std::uint32_t, Horizon> released_by_group_;
};

}  // namespace tilecheck::check
