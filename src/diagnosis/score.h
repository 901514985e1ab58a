#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "diagnosis/replay.h"

// Tests the suite: which cases catch each planted fault, on the profile `reference`.
namespace tilecheck::diagnosis {

inline constexpr std::size_t kEnoughCatches = 5;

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
                             std::uint64_t seed, unsigned threads);

// What the diagnosis of a run of the scorecard's cases would name for its largest group.
std::vector<std::string> diagnose(const Scorecard& scorecard, std::uint64_t seed);

}  // namespace tilecheck::diagnosis
