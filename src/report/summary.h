#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "runner/run.h"

namespace tilecheck::report {

enum class Length : std::uint8_t { Short, Whole };

// Of a list that is cut short.
inline constexpr std::size_t kEntriesShown = 15;

// The reasons to skip, each with the number of its cases.
std::string summarise_skips(const runner::Run& run, Length length);

// The end of a run: what was emulated, the advertised configurations, the diagnosis, the verdict
// against the baseline and, last, the counts. It is not printable yet.
std::string summarise(const runner::Run& run, Length length);

}  // namespace tilecheck::report
