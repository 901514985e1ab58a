#pragma once

#include <span>
#include <string>

#include "runner/run.h"

namespace tilecheck::report {

// One suite for each run, and one class for each family. What fails a run is red, and nothing else.
std::string write_junit(std::span<const runner::Run> runs);

}  // namespace tilecheck::report
