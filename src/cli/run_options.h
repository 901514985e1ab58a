#pragma once

#include "cli/command.h"
#include "runner/options.h"

// The options that several commands share.
namespace tilecheck::cli {

// The patterns, --level and --shard.
void add_selection_options(Command& command, runner::Selection& selection);

// --seed and --wave.
void add_case_options(Command& command, cases::CaseOptions& options);

}  // namespace tilecheck::cli
