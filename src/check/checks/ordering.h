#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <unordered_map>
#include <vector>

#include "check/checks/shadow.h"

namespace tilecheck::check {

// Which earlier accesses of a dispatch happen before what a wave does now.
//
// A read is finished once its threads have met. A write must first pass a memory barrier of its
// space, in its own wave. Threads meet at a group barrier, or through an address: one makes an
// atomic operation there, and a later one uses the result of another.
class Ordering {
 public:
  // Stands for an address, or for a view's counter.
  using Flag = std::uint64_t;

  struct Earlier {
    const Stamp& stamp;
    Effect effect;
    Space space;
  };

  void begin_dispatch(std::uint32_t waves);
  void begin_group(std::uint32_t number);

  Stamp stamp(SiteId site, std::uint16_t wave) { return {group_, ++now_, site, wave}; }

  void fence(std::uint32_t wave, const program::BarrierMode& mode);
  // All of the group's threads, or a wave's lanes, come together.
  void meet();
  void converge(std::uint32_t wave) { converged_[wave] = ++now_; }
  void release(std::uint32_t wave, Space space, Flag flag);
  void acquire(std::uint32_t wave, Flag flag);

  // By barriers alone.
  bool is_finished(const Earlier& earlier) const {
    const Stamp& stamp = earlier.stamp;
    if (stamp.time == 0) return true;
    // Each group has its own group-shared memory.
    if (stamp.group != group_) return earlier.space == Space::GroupShared;
    return met_[slot_of(stamp)].covers(earlier);
  }
  // For the other lanes of its own wave.
  bool is_fenced(const Earlier& earlier) const {
    return fenced_[slot_of(earlier.stamp)].covers(earlier);
  }
  // These two say nothing of memory.
  bool group_met_since(const Stamp& earlier) const { return earlier.time < met_.front().reads; }
  bool wave_met_since(const Stamp& earlier) const {
    return earlier.time < converged_[slot_of(earlier)] || group_met_since(earlier);
  }

  bool has_acquired(std::uint16_t wave, Flag flag) const;
  bool was_handed_over(const Earlier& earlier, std::uint16_t wave) const;

 private:
  using Time = std::uint32_t;

  // A wave's accesses that came before these times are finished.
  struct Horizon {
    Time reads = 0;
    std::array<Time, 2> writes{};  // By space.
    Time device = 0;               // Writes to buffers, for other groups.

    bool covers(const Earlier& earlier) const {
      return earlier.stamp.time <
             (earlier.effect == Effect::Read ? reads : writes[index_of(earlier.space)]);
    }
    bool covers_for_device(const Earlier& earlier) const {
      return earlier.stamp.time < (earlier.effect == Effect::Read ? reads : device);
    }
    bool operator==(const Horizon&) const = default;
  };

  // By wave, and then one for what the whole group did together.
  using Horizons = std::vector<Horizon>;

  struct Release {
    Time time = 0;
    std::uint32_t wave = 0;
    Horizon own;
    std::shared_ptr<const Horizons> met;
  };

  using Releases =
      std::unordered_map<Flag, std::unordered_map<std::uint32_t, std::vector<Release>>>;
  using Acquired = std::map<Flag, Time>;

  std::size_t slot_of(const Stamp& stamp) const {
    return std::min<std::size_t>(stamp.wave, met_.size() - 1);
  }
  bool is_released(const Earlier& earlier, Flag flag, Time acquired_at) const;
  bool came_through_other_groups(const Earlier& earlier, std::vector<Flag> flags) const;

  std::uint32_t group_ = 0;
  Time now_ = 0;
  Horizons fenced_;
  Horizons met_;
  std::shared_ptr<const Horizons> last_met_;  // A copy for releases, made when one needs it.
  std::vector<Time> converged_;
  std::vector<Acquired> acquired_;    // By wave, and then what all know since they met.
  std::array<Releases, 2> releases_;  // By space, flag and group.
  std::unordered_map<std::uint32_t, std::vector<Flag>> acquired_by_group_;
};

}  // namespace tilecheck::check
