#pragma once

#include <cstddef>
#include <filesystem>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "runner/outcome.h"

// The lists of cases that people keep: baselines and skip lists. Reading throws InputError, naming
// the line.
namespace tilecheck::runner {

struct Listed {
  cases::Status status;
  std::string cause;  // The comment on its line, or else those above it since the last blank line.
};

// deqp-runner's `name,Status` lines.
using Baseline = std::map<std::string, Listed>;

Baseline read_baseline(const std::filesystem::path& path);

// Sets what is expected of the outcome, and why.
void apply_baseline(const Baseline& baseline, Outcome& outcome);

// The failures as a baseline, sorted. Known ones keep their cause, as a comment above them.
std::string write_failures(std::span<const Outcome> outcomes);

// The text of the baseline at `path`, changed only where an outcome differs from it: the entries of
// cases that did not run stay as they are, and so do comments. `others` adds entries that it lacks.
std::string update_baseline(const std::filesystem::path& path, std::span<const Outcome> outcomes,
                            Baseline others = {});

// One pattern a line.
std::vector<std::string> read_skip_list(const std::filesystem::path& path);

}  // namespace tilecheck::runner
