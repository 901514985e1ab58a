#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "diagnosis/replay.h"

// Tests the suite: which cases catch each planted fault, on one profile.
namespace tilecheck::diagnosis {

struct Scoring {
  cpu::Profile profile;
  std::uint64_t seed = 1;
  unsigned threads = 1;
  std::size_t enough_catches = 5;
};

struct Catch {
  const cases::Case* test = nullptr;
  cases::Result result;
};

struct Scorecard {
  const cpu::PlantedFault* fault = nullptr;
  // Cases that pass without the fault and fail with it.
  std::vector<Catch> catches;
  // Cases on which it has a bearing and that did not catch it. A fatal fault is never planted in
  // this process, so for one these are the cases to try in a worker.
  std::vector<const cases::Case*> misses;
};

// The result does not depend on the number of threads.
std::vector<Scorecard> score(const Faults& faults, std::span<const cases::Case* const> tests,
                             const Scoring& scoring);

enum class Knowledge : std::uint8_t { AllFaults, AllOtherFaults };

// The diagnosis of a run of the scorecard's cases.
std::vector<Diagnosis> diagnose(const Scorecard& scorecard, const Scoring& scoring,
                                Knowledge knowledge);

}  // namespace tilecheck::diagnosis
