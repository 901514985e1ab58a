#pragma once

#include <span>
#include <string>

#include "runner/run.h"

namespace tilecheck::report {

// One page that needs no other file. The runs stand side by side, each compared with the first.
std::string write_html(std::span<const runner::Run> runs);

}  // namespace tilecheck::report
