#include "devices/cpu/engine/scheduler.h"

#include <algorithm>
#include <atomic>
#include <future>
#include <optional>
#include <utility>

#include "devices/cpu/engine/group.h"

namespace tilecheck::cpu {
namespace {

constexpr std::size_t kMaxInterleavedGroups = 8;

// Hands out group numbers. Runs of neighbours share cache lines, and get shorter towards the end so
// that the threads finish together.
class GroupQueue {
 public:
  GroupQueue(std::uint64_t count, unsigned threads) : count_(count), threads_(threads) {}

  struct Run {
    std::uint64_t next = 0;
    std::uint64_t end = 0;
  };

  std::optional<std::uint64_t> take(Run& run) {
    if (run.next >= run.end) {
      const std::uint64_t left = count_ - std::min(count_, next_.load());
      const std::uint64_t length = std::clamp<std::uint64_t>(left / threads_ / 8, 1, 64);
      run.next = next_.fetch_add(length);
      run.end = std::min(run.next + length, count_);
    }
    return run.next < run.end ? std::optional(run.next++) : std::nullopt;
  }

  void abandon() { next_ = count_; }

 private:
  const std::uint64_t count_;
  const unsigned threads_;
  std::atomic<std::uint64_t> next_ = 0;
};

void run_from(GroupQueue& queue, const Launch& launch, std::uint64_t seed) {
  // The first `delaying` wait to make their writes; the rest are spare.
  std::vector<std::unique_ptr<Group>> groups;
  std::size_t delaying = 0;
  GroupQueue::Run run;
  while (true) {
    if (const auto number = delaying < kMaxInterleavedGroups ? queue.take(run) : std::nullopt) {
      if (groups.size() == delaying) groups.push_back(std::make_unique<Group>(launch));
      groups[delaying]->start(*number, seed);
      if (groups[delaying]->run() == Group::Progress::DelaysWrites) ++delaying;
      continue;
    }
    if (delaying == 0) return;
    const std::size_t resumed = std::exchange(delaying, 0);
    for (std::size_t i = 0; i < resumed; ++i) groups[i]->make_delayed_writes();
    for (std::size_t i = 0; i < resumed; ++i) {
      if (groups[i]->run() == Group::Progress::DelaysWrites) groups[delaying++].swap(groups[i]);
    }
  }
}

}  // namespace

void run_groups(const Launch& launch, unsigned threads, std::uint64_t seed) {
  const std::uint64_t count = std::uint64_t{launch.groups[0]} * launch.groups[1] * launch.groups[2];
  GroupQueue queue(count, threads);
  const auto work = [&] {
    try {
      run_from(queue, launch, seed);
    } catch (...) {
      queue.abandon();
      throw;
    }
  };
  if (threads == 1 || count == 1) return work();
  // This thread only waits: its registers would share heap cache lines with the code that all read.
  std::vector<std::future<void>> workers(std::min<std::uint64_t>(threads, count));
  for (std::future<void>& worker : workers) worker = std::async(std::launch::async, work);
  for (std::future<void>& worker : workers) worker.get();
}

}  // namespace tilecheck::cpu
