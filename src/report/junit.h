#pragma once

#include <span>

#include "runner/run.h"
#include "support/output.h"

namespace tilecheck::report {

// One suite for each run, and one class for each family. What fails a run is red, and nothing else.
void write_junit(std::span<const runner::Run> runs, OutputFile& file);

}  // namespace tilecheck::report
