#include "check/checks/ordering.h"

#include <unordered_set>
#include <utility>

namespace tilecheck::check {

void Ordering::begin_dispatch(std::uint32_t waves) {
  *this = {};
  fenced_.resize(waves + 1);
  met_.resize(waves + 1);
  converged_.resize(waves + 1);
  acquired_.resize(waves + 1);
}

void Ordering::begin_group(std::uint32_t number) {
  for (Acquired& flags : acquired_) {
    for (const auto& [flag, time] : flags) acquired_by_group_[group_].push_back(flag);
    flags.clear();
  }
  group_ = number;
  now_ = 0;
  std::ranges::fill(fenced_, Horizon{});
  std::ranges::fill(met_, Horizon{});
  std::ranges::fill(converged_, 0);
  last_met_.reset();
  if (Releases& shared = releases_[index_of(Space::GroupShared)]; !shared.empty()) shared = {};
}

void Ordering::fence(std::uint32_t wave, const program::BarrierMode& mode) {
  Horizon& own = fenced_[wave];
  own.reads = ++now_;
  if (mode.orders_group_shared) own.writes[index_of(Space::GroupShared)] = now_;
  if (mode.orders_buffers) own.writes[index_of(Space::Buffer)] = now_;
  if (!mode.device_scope) return;
  own.device = now_;
  if (mode.group_sync) return;
  // It also passes on what the group's other waves have shown to this one.
  for (Horizon& other : met_) other.device = other.writes[index_of(Space::Buffer)];
  last_met_.reset();
}

void Ordering::meet() {
  ++now_;
  Horizon all{now_, {now_, now_}, now_};
  for (std::size_t wave = 0; wave + 1 < met_.size(); ++wave) {
    const Horizon& own = fenced_[wave];
    met_[wave] = {now_, own.writes, std::max(own.device, met_[wave].device)};
    all = {now_,
           {std::min(all.writes[0], own.writes[0]), std::min(all.writes[1], own.writes[1])},
           std::min(all.device, met_[wave].device)};
    for (const auto& [flag, time] : acquired_[wave]) {
      acquired_.back()[flag] = std::max(acquired_.back()[flag], time);
    }
    acquired_[wave].clear();
  }
  met_.back() = all;
  last_met_.reset();
}

void Ordering::release(std::uint32_t wave, Space space, Flag flag) {
  const Horizon& own = fenced_[wave];
  if (own.reads == 0 && met_.front().reads == 0) return;
  if (!last_met_) last_met_ = std::make_shared<const Horizons>(met_);
  std::vector<Release>& releases = releases_[index_of(space)][flag][group_];
  // A wave that spins on a flag has nothing new to hand over.
  for (auto last = releases.rbegin(); last != releases.rend() && last->met == last_met_; ++last) {
    if (last->wave != wave) continue;
    if (last->own == own) return;
    break;
  }
  releases.push_back({++now_, wave, own, last_met_});
}

void Ordering::acquire(std::uint32_t wave, Flag flag) {
  acquired_[wave][flag] = ++now_;
}

bool Ordering::has_acquired(std::uint16_t wave, Flag flag) const {
  return acquired_.back().contains(flag) ||
         (wave != Stamp::kWholeGroup && acquired_[wave].contains(flag));
}

bool Ordering::is_released(const Earlier& earlier, Flag flag, Time acquired_at) const {
  const Stamp& stamp = earlier.stamp;
  const bool is_ours = stamp.group == group_;
  const auto covers = [&](const Horizon& horizon) {
    return is_ours ? horizon.covers(earlier) : horizon.covers_for_device(earlier);
  };
  for (const Space space : {Space::GroupShared, Space::Buffer}) {
    const auto at_flag = releases_[index_of(space)].find(flag);
    if (at_flag == releases_[index_of(space)].end()) continue;
    const auto by_group = at_flag->second.find(stamp.group);
    if (by_group == at_flag->second.end()) continue;
    const std::vector<Release>& releases = by_group->second;
    for (auto one = releases.rbegin(); one != releases.rend() && one->time > stamp.time; ++one) {
      if (is_ours && one->time > acquired_at) continue;
      if (covers((*one->met)[slot_of(stamp)])) return true;
      if (one->wave == stamp.wave && covers(one->own)) return true;
    }
  }
  return false;
}

// A group passes on what it has acquired. The search is cut short so that it cannot take the square
// of the number of groups, and the access then gets the benefit of the doubt.
bool Ordering::came_through_other_groups(const Earlier& earlier, std::vector<Flag> flags) const {
  constexpr std::size_t kMostSteps = 1024;
  const Releases& releases = releases_[index_of(Space::Buffer)];
  std::unordered_set<Flag> seen(flags.begin(), flags.end());
  std::size_t steps = 0;
  while (!flags.empty()) {
    const auto at_flag = releases.find(flags.back());
    flags.pop_back();
    if (at_flag == releases.end()) continue;
    for (const auto& [group, its_releases] : at_flag->second) {
      if (++steps > kMostSteps) return true;
      const auto acquired = acquired_by_group_.find(group);
      if (acquired == acquired_by_group_.end()) continue;
      for (const Flag flag : acquired->second) {
        if (!seen.insert(flag).second) continue;
        if (is_released(earlier, flag, 0)) return true;
        flags.push_back(flag);
      }
    }
  }
  return false;
}

bool Ordering::was_handed_over(const Earlier& earlier, std::uint16_t wave) const {
  std::vector<Flag> flags;
  const auto search = [&](const Acquired& acquired) {
    return std::ranges::any_of(acquired, [&](const auto& entry) {
      flags.push_back(entry.first);
      return is_released(earlier, entry.first, entry.second);
    });
  };
  if (search(acquired_.back()) || (wave != Stamp::kWholeGroup && search(acquired_[wave])))
    return true;
  return earlier.stamp.group != group_ && came_through_other_groups(earlier, std::move(flags));
}

}  // namespace tilecheck::check
