#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "runner/run.h"

namespace tilecheck::report {

enum class ChangeKind : std::uint8_t {
  Regression,  // A failure that was none, or that the earlier run did not have.
  PassToSkip,
  Fix,
  Other,  // Such as a skip that became a pass, or a wrong result that became a crash.
};

// "Regressions"
std::string_view title(ChangeKind kind);

struct Change {
  const runner::Outcome* before;  // Null if the earlier run does not have the case.
  const runner::Outcome* after;
};

// It points into the runs.
struct RunComparison {
  std::map<ChangeKind, std::vector<Change>> changes;  // No entry is empty.
  std::size_t only_before = 0;
  std::size_t only_after = 0;

  bool is_worse() const {
    return changes.contains(ChangeKind::Regression) || changes.contains(ChangeKind::PassToSkip);
  }
};

RunComparison compare(const runner::Run& before, const runner::Run& after);

// Every change, then the counts.
std::string describe(const RunComparison& comparison);

}  // namespace tilecheck::report
