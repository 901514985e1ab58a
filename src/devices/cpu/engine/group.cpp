#include "devices/cpu/engine/group.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "devices/cpu/engine/observed_wave.h"

namespace tilecheck::cpu {
namespace {

// What a shader reads from group-shared memory that it has not written. Zeros would hide the bug.
constexpr std::uint8_t kUnwritten = 0xcd;

// A wave goes round its loops between this many times and twice as many before another may run.
constexpr std::uint32_t kTurns = 512;
// A wave that waits for the turn is held back for only so many of those: they may be waiting on it.
constexpr std::uint32_t kPatience = 256;

bool is_stopped(const Wave* wave, Stop why) {
  return wave != nullptr && wave->stopped == why;
}

const Step& waiting_at(const Wave* wave) {
  return wave->next[-1];
}

void notify_rendezvous(Observer& observer, const std::vector<Wave*>& waves) {
  std::vector<ObservedWave> observed;
  observed.reserve(waves.size());
  std::vector<const WaveView*> views;
  views.reserve(waves.size());
  for (Wave* wave : waves) views.push_back(&observed.emplace_back(*wave, waiting_at(wave)));
  observer.rendezvous(views);
}

}  // namespace

Group::Group(const Launch& launch, Turn& turn)
    : launch_(launch),
      state_{.turn = turn, .shared_memory = Scratch(launch.group_shared_bytes)},
      waves_(launch.wave_count) {}

void Group::start(std::uint64_t number, std::uint64_t seed) {
  number_ = number;
  state_.took_turn = false;
  random_ = Random(seed ^ Random(number).bits());
  for (std::size_t axis = 0; axis < 3; number /= launch_.groups[axis++]) {
    state_.id[axis] = static_cast<std::uint32_t>(number % launch_.groups[axis]);
  }
  std::fill_n(state_.shared_memory.data(), launch_.group_shared_bytes, kUnwritten);
  ready_.resize(launch_.wave_count);
  std::iota(ready_.begin(), ready_.end(), 0);
  if (launch_.observer != nullptr) launch_.observer->begin_group(state_.id);
}

Wave& Group::started(std::uint32_t index) {
  if (waves_[index] != nullptr) return *waves_[index];
  if (spare_.empty()) {
    spare_.push_back(owned_.emplace_back(std::make_unique<Wave>(launch_, state_)).get());
  }
  waves_[index] = spare_.back();
  spare_.pop_back();
  waves_[index]->start(number_, index);
  return *waves_[index];
}

void Group::run_ready() {
  std::uint32_t patience = kPatience;
  while (!ready_.empty()) {
    const std::uint64_t draw = random_.bits();
    std::swap(ready_[(draw >> 32) * ready_.size() >> 32], ready_.back());
    const std::uint32_t index = ready_.back();
    const Stop stop = started(index).run(kTurns + static_cast<std::uint32_t>(draw % kTurns));
    if (stop != Stop::KeepsLooping) ready_.pop_back();
    if (stop == Stop::Ended) spare_.push_back(std::exchange(waves_[index], nullptr));
    if (stop == Stop::WaitsForTurn) waiting_for_turn_.push_back(index);
    if (waiting_for_turn_.empty()) continue;
    if (ready_.empty() || (stop == Stop::KeepsLooping && --patience == 0)) take_turn();
  }
}

void Group::take_turn() {
  state_.turn.take();
  state_.took_turn = true;
  ready_.insert(ready_.end(), waiting_for_turn_.begin(), waiting_for_turn_.end());
  waiting_for_turn_.clear();
}

Group::Progress Group::run() {
  while (true) {
    run_ready();
    team_.clear();
    for (Wave* wave : waves_) {
      if (is_stopped(wave, Stop::DelaysWrites)) return Progress::DelaysWrites;
      if (wave != nullptr) team_.push_back(wave);
    }
    if (team_.empty()) break;
    release_waiting();
  }
  if (launch_.observer != nullptr) launch_.observer->end_group();
  return Progress::Ended;
}

// An illegal shader may have waves at different steps. Each set goes on as if it were the group.
void Group::release_waiting() {
  if (launch_.observer != nullptr) notify_rendezvous(*launch_.observer, team_);
  for (auto first = team_.begin(); first != team_.end();) {
    const Step& step = waiting_at(*first);
    const auto is_here = [&](const Wave* wave) { return &waiting_at(wave) == &step; };
    auto last = first;
    for (auto wave = first; wave != team_.end(); ++wave) {
      if (is_here(*wave)) std::rotate(last++, wave, wave + 1);
    }
    const Team team(first, last);
    if (step.together != nullptr) step.together(team, step);
    const bool delays = !team.front()->delayed_writes.empty();
    for (Wave* wave : team) {
      if (delays) {
        wave->stopped = Stop::DelaysWrites;
      } else {
        ready_.push_back(wave->caller.wave);
      }
    }
    first = last;
  }
}

void Group::make_delayed_writes() {
  for (Wave* wave : waves_) {
    if (!is_stopped(wave, Stop::DelaysWrites)) continue;
    for (const auto& write : std::exchange(wave->delayed_writes, {})) write();
    ready_.push_back(wave->caller.wave);
  }
}

}  // namespace tilecheck::cpu
