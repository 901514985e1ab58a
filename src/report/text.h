#pragma once

#include <cstddef>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "runner/run.h"

// Results in words. Nothing here is printable yet: whoever prints it makes it so.
namespace tilecheck::report {

// "1 case", "2 cases"
std::string counted(std::size_t count, std::string_view noun);

std::string joined(std::span<const std::string> words, std::string_view separator);

// "cpu: description (driver), with the fault x"
std::string describe_device(const runner::Header& header);

// Set for a run that must not be taken for a conformance result.
std::optional<std::string> caveat(const runner::Header& header);

// All that is known about a failure, after its name and reason: indented lines.
std::string explain_failure(const runner::Outcome& outcome, std::string_view program,
                            const runner::RunOptions& options);

// "the baseline expects fail", if the outcome is not what a baseline lists.
std::optional<std::string> surprise(const runner::Outcome& outcome);

struct NamedGroup {
  std::string title;
  std::vector<std::string> cases;
};

// The largest group comes first.
std::vector<NamedGroup> skips_by_reason(const runner::Run& run);

// The end of a run: what was emulated, the advertised configurations, the diagnosis, the standing
// against the baseline and, last, the counts.
std::string summarise(const runner::Run& run);

}  // namespace tilecheck::report
