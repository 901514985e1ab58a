#include "check/other_roundings.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <future>
#include <utility>

#include "check/nudge.h"
#include "check/variations.h"
#include "devices/cpu/device.h"
#include "worker/stage.h"

namespace tilecheck::check {
namespace {

using Direction = Nudge::Direction;

// Real adders lose far less than they may, so the small reaches come first: the sooner a difference
// is covered, the less else would have been.
constexpr std::array<std::uint32_t, 4> kReaches = {1, 4, 16, 64};
// Up and down bound a single sum. In a chain of operations they can cancel, so the rest are mixed.
constexpr std::size_t kRunsOfEachReach = 4;
constexpr std::size_t kRunsOfWholeReach = 16;
constexpr std::size_t kLimitedRuns = kReaches.size() * kRunsOfEachReach;
constexpr std::size_t kNudgedRuns = kLimitedRuns + kRunsOfWholeReach;

Nudge::Setting setting_of(std::size_t run) {
  const bool limited = run < kLimitedRuns;
  const std::size_t turn = limited ? run % kRunsOfEachReach : run - kLimitedRuns;
  return Nudge::Setting{.direction = turn == 0   ? Direction::Up
                                     : turn == 1 ? Direction::Down
                                                 : Direction::Mixed,
                        .reach = limited ? kReaches[run / kRunsOfEachReach] : Nudge::kWholeReach,
                        .seed = run};
}

// An observer or an atomic keeps a run to one thread. Each run has its own copy of the buffers.
std::size_t runs_side_by_side(const job::Job& job, unsigned threads) {
  constexpr std::size_t kMostBytes = 256 << 20;
  if (!needs_nudging_observer(job) && !has_site(job, depends_on_order)) return 1;
  std::size_t bytes = 1;
  for (const job::Buffer& buffer : job.buffers) bytes += buffer.bytes.size();
  return std::max<std::size_t>(std::min<std::size_t>(threads, kMostBytes / bytes), 1);
}

}  // namespace

OtherRoundings::OtherRoundings(const job::Job& job, cpu::Profile profile, unsigned threads)
    : job_(job),
      profile_(std::move(profile)),
      threads_(has_site(job, depends_on_order) ? 1 : threads),
      together_(runs_side_by_side(job, threads)) {}

std::vector<job::Buffer> OtherRoundings::run_plainly(std::uint64_t schedule) const {
  const InStage stage(Stage::Dispatch, "running the shader again");
  job::Job job = job_;
  job.schedule_seed += schedule;
  return cpu::make_device(profile_, {.threads = threads_})->run(std::move(job)).buffers;
}

OtherRoundings::Run OtherRoundings::run_nudged(std::size_t number) const {
  Nudge nudge(setting_of(number));
  const auto operations = nudged_operations(nudge, profile_);
  const auto observer = needs_nudging_observer(job_) ? nudging_observer(nudge) : nullptr;
  const cpu::Options options{
      .threads = threads_, .observer = observer.get(), .operations = operations.get()};
  job::Execution execution = cpu::make_device(profile_, options)->run(job_);
  return {std::move(execution.buffers), !nudge.was_needed()};
}

void OtherRoundings::run_ahead() {
  const InStage stage(Stage::Dispatch, "running the shader again with other rounding");
  std::vector<std::future<Run>> runs(std::min(together_, kNudgedRuns - nudged_runs_));
  for (std::future<Run>& run : runs) {
    run = std::async(std::launch::async, &OtherRoundings::run_nudged, this, nudged_runs_++);
  }
  for (std::future<Run>& run : runs) ahead_.push_back(run.get());
}

std::optional<std::vector<job::Buffer>> OtherRoundings::next() {
  if (!std::exchange(has_run_plainly_, true)) return run_plainly(0);
  if (is_exact_) return std::nullopt;
  if (ahead_.empty()) run_ahead();
  if (ahead_.empty()) return std::nullopt;
  Run run = std::move(ahead_.front());
  ahead_.pop_front();
  is_exact_ = run.is_exact;
  return std::move(run.buffers);
}

std::vector<bool> OtherRoundings::unsteady_buffers() const {
  std::vector<bool> unsteady(job_.buffers.size());
  if (!has_scalar_atomics(job_)) return unsteady;
  const std::vector<job::Buffer> first = run_plainly(0);
  for (std::uint64_t schedule = 1; schedule <= kOtherSchedules; ++schedule) {
    const std::vector<job::Buffer> again = run_plainly(schedule);
    for (std::size_t i = 0; i < again.size(); ++i) {
      if (again[i].bytes != first[i].bytes) unsteady[i] = true;
    }
  }
  return unsteady;
}

}  // namespace tilecheck::check
