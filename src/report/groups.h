#pragma once

#include <string>
#include <vector>

#include "runner/run.h"

// A run's results, gathered by what they have in common. The largest group comes first.
namespace tilecheck::report {

struct CaseGroup {
  std::string title;
  std::string subtitle;
  std::vector<std::string> cases;
  std::string explanation;
};

// Every failure that the baseline does not expect is in at least one, diagnosed or not.
std::vector<CaseGroup> failures_by_diagnosis(const runner::Run& run);

std::vector<CaseGroup> known_failures_by_cause(const runner::Run& run);

// The passes and skips that go against the baseline.
std::vector<CaseGroup> surprises(const runner::Run& run);

// Reasons that differ only in sizes or uses are one group, whose title has a * where they differ.
std::vector<CaseGroup> skips_by_reason(const runner::Run& run);

}  // namespace tilecheck::report
