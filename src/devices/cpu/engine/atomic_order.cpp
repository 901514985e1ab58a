#include "devices/cpu/engine/atomic_order.h"

#include <utility>

namespace tilecheck::cpu {
namespace {

constexpr std::size_t kMostFinishedBytes = 32 << 20;
// A log of this size is still in the cache when it is replayed.
constexpr std::size_t kHandyLog = 256 << 10;
// About what it takes to wake a thread.
constexpr std::chrono::microseconds kWorthATurn{30};

}  // namespace

void AtomicLog::replay() {
  for (const Entry& entry : entries_) entry.call(bytes_.data() + entry.start, entry.operand_bytes);
  entries_.clear();
  bytes_.clear();
}

void AtomicOrder::wait_for(std::uint64_t group) {
  if (has_reached(group)) return;
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return abandoned_ || has_reached(group); });
  if (abandoned_) throw Abandoned();
}

AtomicLog AtomicOrder::finish(std::uint64_t first, std::uint64_t end, AtomicLog log) {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] {
    return abandoned_ || has_reached(first) || finished_bytes_ < kMostFinishedBytes;
  });
  if (abandoned_) throw Abandoned();
  // A batch with nothing in its log still costs its place in the map.
  const auto cost = [](const AtomicLog& of) { return of.bytes() + 2 * sizeof(Finished); };
  finished_bytes_ += cost(log);
  finished_.emplace(first, Finished{end, std::move(log)});
  // Whoever ends the batch that has the turn also replays those that ended early.
  while (auto batch = finished_.extract(turn_)) {
    AtomicLog& next = batch.mapped().log;
    finished_bytes_ -= cost(next);
    lock.unlock();
    next.replay();
    lock.lock();
    turn_ = batch.mapped().end;
    spare_.push_back(std::move(next));
    changed_.notify_all();
  }
  if (spare_.empty()) return {};
  AtomicLog empty = std::move(spare_.back());
  spare_.pop_back();
  return empty;
}

void AtomicOrder::abandon() {
  const std::lock_guard lock(mutex_);
  abandoned_ = true;
  changed_.notify_all();
}

void Turn::begin_batch(std::uint64_t first_group) {
  if (order_ == nullptr) return;
  first_group_ = first_group;
  is_held_ = false;
  wants_shorter_batches_ = false;
  began_ = std::chrono::steady_clock::now();
}

void Turn::end_batch(std::uint64_t end_group) {
  if (order_ == nullptr) return;
  if (log_.bytes() > kHandyLog) wants_shorter_batches_ = true;
  log_ = order_->finish(first_group_, end_group, std::move(log_));
  logged_buffers_ = 0;
}

void Turn::take() {
  if (is_held_) return;
  // Only what a batch does before it takes the turn can overlap with other batches.
  wants_shorter_batches_ = std::chrono::steady_clock::now() - began_ > kWorthATurn;
  order_->wait_for(first_group_);
  is_held_ = true;
  log_.replay();
  logged_buffers_ = 0;
}

}  // namespace tilecheck::cpu
