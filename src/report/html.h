#pragma once

#include <span>

#include "runner/run.h"
#include "support/output.h"

namespace tilecheck::report {

// One page that needs no other file. The runs stand side by side, each compared with the first.
void write_html(std::span<const runner::Run> runs, OutputFile& file);

}  // namespace tilecheck::report
