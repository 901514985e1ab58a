#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "runner/run.h"
#include "support/output.h"

namespace tilecheck::runner {

// Each folder holds a run, or has runs directly below it. The shards of a run become one, whose
// `gaps` tell of those that are missing. Throws InputError for a repeated shard or a bad file.
// The guard is told of every run's files, except a baseline that is to be brought up to date.
std::vector<Run> read_and_merge(std::span<const std::string> folders, FileGuard& guard,
                                const std::optional<std::string>& updated_baseline);

}  // namespace tilecheck::runner
