#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "report/summary.h"
#include "runner/run.h"

namespace tilecheck::report {

enum class ChangeKind : std::uint8_t {
  Regression,  // A failure that was none, or that the earlier run did not have.
  PassToSkip,
  VanishedPass,  // The later run does not have the case.
  Fix,
  Other,  // Such as a skip that became a pass, or a wrong result that became a crash.
};

// "Regressions"
std::string_view title(ChangeKind kind);

struct Change {
  const runner::Outcome* before;  // Null if the earlier run does not have the case.
  const runner::Outcome* after;   // Null if the later one does not.

  const std::string& name() const { return (after != nullptr ? after : before)->result.name; }
};

// It points into the runs.
struct RunComparison {
  std::map<ChangeKind, std::vector<Change>> changes;  // No entry is empty.
  std::size_t only_before = 0;
  std::size_t only_after = 0;

  bool is_worse() const {
    return changes.contains(ChangeKind::Regression) || changes.contains(ChangeKind::PassToSkip) ||
           changes.contains(ChangeKind::VanishedPass);
  }
};

RunComparison compare(const runner::Run& before, const runner::Run& after);

// Every change, then the counts. Only the list of passes that vanished is ever cut short.
std::string describe(const RunComparison& comparison, Length length);

}  // namespace tilecheck::report
