#include "runner/pool.h"

#include <fmt/core.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <thread>

#include "runner/interrupt.h"

namespace tilecheck::runner {
namespace {

using cases::Status;

constexpr std::chrono::milliseconds kTickPeriod{100};

// The worst of several runs with the same data. A result that changes may be the very bug, so
// nothing is forgiven. A crash or a hang is not tried again.
Outcome run_repeatedly(Worker& worker, const cases::Case& test, unsigned repeat) {
  if (repeat == 1) return worker.run(test);
  std::optional<Outcome> kept;
  Tally runs;
  double seconds = 0;
  while (runs.total() < repeat) {
    Outcome outcome = worker.run(test);
    const Status status = outcome.result.status;
    const bool fatal = is_failure(status) && status != Status::Fail;
    const bool telling = fatal || (status != Status::Pass && runs.failed == 0);
    runs.add(outcome);
    seconds += outcome.seconds;
    if (!kept || telling) kept = std::move(outcome);
    if (fatal) break;
  }
  kept->seconds = seconds;
  cases::Result& result = kept->result;
  if (runs.failed > 0) {
    result.reason += fmt::format(" (failed in {} of {} runs)", runs.failed, runs.total());
  } else if (runs.skipped > 0 && runs.passed > 0) {
    result.status = Status::Fail;
    result.stage = Stage::Caps;
    result.reason += fmt::format(" (skipped in only {} of {} runs)", runs.skipped, runs.total());
  }
  return std::move(*kept);
}

// None unless `fuzz` is to steer around the kernel.
std::optional<Outcome> avoid(Worker& worker, const std::string& name,
                             const Selection& selection) try {
  if (!selection.fuzzing || selection.fuzzing->avoided.empty()) return std::nullopt;
  const random::Remnant whole = worker.examine(name, {});
  const std::string words = fmt::format(" {} {} ", whole.operations, whole.types);
  const auto has = [&](const std::string& word) {
    return words.find(' ' + word + ' ') != std::string::npos;
  };
  for (const std::vector<std::string>& avoided : selection.fuzzing->avoided) {
    if (!std::ranges::all_of(avoided, has)) continue;
    return Outcome{.result = {.name = name,
                              .status = Status::Skip,
                              .reason = fmt::format("--avoid lists {}", fmt::join(avoided, "+")),
                              .stage = Stage::SkipList}};
  }
  return std::nullopt;
} catch (const Unavailable&) {
  // Running it will tell what is the matter.
  return std::nullopt;
}

class Pool {
 public:
  Pool(const Catalogue& catalogue, const Positions& positions, const RunOptions& options,
       const PoolEvents& events)
      : catalogue_(catalogue),
        batches_(group_by_shader(catalogue.cases, positions)),
        options_(options),
        events_(events) {}

  // On this thread, for a debugger's sake.
  void run_here() { work(options_.device.threads); }

  void run_on_workers() {
    const unsigned budget = options_.device.threads;
    const auto count = static_cast<unsigned>(std::min<std::size_t>(budget, batches_.size()));
    std::vector<std::jthread> supervisors;
    guarded([&] {
      for (unsigned i = 0; i < count; ++i) {
        const unsigned threads = budget / count + (i < budget % count ? 1 : 0);
        supervisors.emplace_back([this, threads] { supervise(threads); });
      }
      std::unique_lock lock(mutex_);
      while (!changed_.wait_for(lock, kTickPeriod, [&] { return ended_ == count; })) events_.tick();
    });
    supervisors.clear();
    if (error_) std::rethrow_exception(error_);
  }

 private:
  template <typename Work>
  void guarded(const Work& work) {
    try {
      work();
    } catch (const worker::Stopped&) {
      stop_ = true;
    } catch (...) {
      stop_ = true;
      const std::lock_guard lock(mutex_);
      if (!error_) error_ = std::current_exception();
    }
  }

  void supervise(unsigned threads) {
    guarded([&] { work(threads); });
    const std::lock_guard lock(mutex_);
    ++ended_;
    changed_.notify_one();
  }

  // Nothing is reported once the run stops, so nothing is appended after a write that failed.
  template <typename Event>
  bool report(const Event& event) {
    const std::lock_guard lock(mutex_);
    if (stop_ || interrupted()) return false;
    try {
      event();
    } catch (...) {
      stop_ = true;
      throw;
    }
    return !stop_;
  }

  void work(unsigned threads) {
    RunOptions own = options_;
    own.device.threads = threads;
    Worker worker(std::move(own), &stop_);
    worker.use_catalogue(catalogue_.advertised);
    for (std::size_t batch = next_batch_++; batch < batches_.size(); batch = next_batch_++) {
      for (const std::size_t position : batches_[batch]) {
        if (!report([&] { events_.starting(position); })) return;
        const cases::Case& test = catalogue_.cases[position];
        std::optional<Outcome> outcome = avoid(worker, test.name, options_.selection);
        if (!outcome) outcome = run_repeatedly(worker, test, options_.repeat);
        const auto finish = [&] {
          if (events_.finished(position, std::move(*outcome)) == Next::Stop) stop_ = true;
          if (options_.in_process) events_.tick();
        };
        if (!report(finish)) return;
      }
    }
  }

  const Catalogue& catalogue_;
  const std::vector<Positions> batches_;
  const RunOptions& options_;
  const PoolEvents& events_;
  std::atomic<std::size_t> next_batch_ = 0;
  std::atomic<bool> stop_ = false;

  std::mutex mutex_;
  std::condition_variable changed_;
  unsigned ended_ = 0;
  std::exception_ptr error_;
};

}  // namespace

void run_pool(const Catalogue& catalogue, const Positions& positions, const RunOptions& options,
              const PoolEvents& events) {
  Pool pool(catalogue, positions, options, events);
  if (options.in_process) {
    pool.run_here();
    return;
  }
  const InterruptScope interrupts;
  pool.run_on_workers();
}

}  // namespace tilecheck::runner
