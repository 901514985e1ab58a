#pragma once

#include "cli/command.h"
#include "runner/run.h"

// What the commands about runs share.
namespace tilecheck::cli {

ExitCode exit_code_of(const runner::Run& run);
// CouldNotRun, with a note, if so much was skipped that the run says nothing. Otherwise Ok.
ExitCode exit_code_of_coverage(const runner::Run& run);

Option shrink_time_option(double& seconds);

}  // namespace tilecheck::cli
