#pragma once

#include <cstddef>
#include <string>

#include "report/text.h"
#include "runner/run.h"

namespace tilecheck::report {

// Of a list that is cut short.
inline constexpr std::size_t kEntriesShown = 15;

// The reasons to skip, each with the number of its cases.
std::string summarise_skips(const runner::Run& run, Length length);

// The end of a run: what was emulated, the advertised configurations, the diagnosis, the verdict
// against the baseline and, last, the counts. It is not printable yet.
std::string summarise(const runner::Run& run, Length length);

}  // namespace tilecheck::report
