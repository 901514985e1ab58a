#include "check/other_roundings.h"

#include <array>
#include <cstdint>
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

std::optional<Nudge::Setting> setting_of(std::size_t run) {
  constexpr std::size_t kLimitedRuns = kReaches.size() * kRunsOfEachReach;
  if (run >= kLimitedRuns + kRunsOfWholeReach) return std::nullopt;
  const bool limited = run < kLimitedRuns;
  const std::size_t turn = limited ? run % kRunsOfEachReach : run - kLimitedRuns;
  return Nudge::Setting{.direction = turn == 0   ? Direction::Up
                                     : turn == 1 ? Direction::Down
                                                 : Direction::Mixed,
                        .reach = limited ? kReaches[run / kRunsOfEachReach] : Nudge::kWholeReach,
                        .seed = run};
}

}  // namespace

OtherRoundings::OtherRoundings(const job::Job& job, cpu::Profile profile, unsigned threads)
    : job_(job),
      profile_(std::move(profile)),
      threads_(has_site(job, depends_on_order) ? 1 : threads) {}

std::vector<job::Buffer> OtherRoundings::run_plainly(std::uint64_t schedule) const {
  const InStage stage(Stage::Dispatch, "running the shader again");
  job::Job job = job_;
  job.schedule_seed += schedule;
  return cpu::make_device(profile_, {.threads = threads_})->run(std::move(job)).buffers;
}

std::optional<std::vector<job::Buffer>> OtherRoundings::next() {
  if (runs_++ == 0) return run_plainly(0);
  const std::optional<Nudge::Setting> setting = setting_of(runs_ - 2);
  if (!setting) return std::nullopt;
  if (is_exact_) return std::nullopt;

  const InStage stage(Stage::Dispatch, "running the shader again with other rounding");
  Nudge nudge(*setting);
  const auto operations = nudged_operations(nudge, profile_);
  const auto observer = nudging_observer(nudge, job_);
  const cpu::Options options{
      .threads = threads_, .observer = observer.get(), .operations = operations.get()};
  job::Execution execution = cpu::make_device(profile_, options)->run(job_);
  is_exact_ = !nudge.was_needed();
  return std::move(execution.buffers);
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
