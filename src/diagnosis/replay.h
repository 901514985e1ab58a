#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "cases/framework/test_job.h"
#include "devices/cpu/faults/catalogue.h"
#include "devices/cpu/profile.h"
#include "diagnosis/diagnose.h"

namespace tilecheck::diagnosis {

using Faults = std::vector<const cpu::PlantedFault*>;

std::unique_ptr<job::Device> device_with(const cpu::Profile& profile, const Faults& faults);

// What the CPU device leaves of a test job under some faults.
struct Output {
  std::vector<Bytes> buffers;
  std::optional<Stage> failed_stage;  // Then there are no buffers.

  bool is_legal(const cases::TestJob& test_job) const;
};

// None if the device declines the test job.
std::optional<Output> replay(const cases::TestJob& test_job, const cpu::Profile& profile,
                             const Faults& faults);

// Whether the result holds what a replay can be compared with.
bool is_replayable(const cases::Result& result);

// The CPU device, standing in for the one that was run.
class StandIn {
 public:
  explicit StandIn(const Setting& setting);

  cases::TestJob test_job(const cases::Case& test, cases::Launch launch) const;
  // The operations of the failure's shader. None for a wrong answer to a query.
  cpu::Sites sites_of(const Finished& failure) const;
  // With the device's capabilities or, where their table falls short, those of `reference`.
  std::optional<Output> run(const cases::TestJob& test_job, const Faults& faults,
                            const cpu::Choices& choices = {}) const;
  // Whether these faults, and nothing but them, make the case fail for this reason.
  bool answers_alike(const Finished& failure, const Faults& faults) const;
  // Those of the faults under which the case would not have passed, at the wave sizes that it ran.
  Faults breaking(const Finished& pass, const Faults& faults) const;
  // One for each way in which a built-in profile deals elements out to threads.
  std::span<const cpu::Choices> lane_maps() const { return lane_maps_; }

 private:
  cases::CaseOptions options_;
  std::vector<cpu::Profile> profiles_;
  std::vector<cpu::Choices> lane_maps_;
};

// One failure, ready to be compared with what faults make of its case.
class FailureReplay {
 public:
  FailureReplay(const Finished& failure, const StandIn& stand_in);

  // See symptom_of.
  std::string symptom() const;
  // Whether the fault has any bearing on the case.
  bool concerns(const cpu::PlantedFault& fault) const;
  // Whether these faults, planted together, give the output that was observed.
  bool reproduced_by(const Faults& faults) const;

 private:
  bool looks_alike(const Output& output) const;

  Finished failure_;
  const StandIn& stand_in_;
  std::optional<cases::TestJob> test_job_;  // None for a wrong answer to a query.
  bool is_lost_ = false;                    // Its job could not be made again.
  cpu::Sites sites_;
  std::vector<oracle::LegalBytes> legal_;  // In the order of the expectation's buffers.
  // Kept only if every byte that has one legal value has that value.
  std::optional<std::vector<oracle::Mismatch>> verdict_;
};

}  // namespace tilecheck::diagnosis
