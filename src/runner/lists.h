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

// deqp-runner's `name,Status` lines.
using Baseline = std::map<std::string, cases::Status>;

Baseline read_baseline(const std::filesystem::path& path);

// The failures, sorted, as a baseline.
std::string write_failures(std::span<const Outcome> outcomes);

// One pattern a line.
std::vector<std::string> read_skip_list(const std::filesystem::path& path);

}  // namespace tilecheck::runner
