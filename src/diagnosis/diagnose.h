#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "caps/table.h"
#include "devices/cpu/matrix_unit.h"
#include "diagnosis/finished.h"

namespace tilecheck::diagnosis {

// All that the diagnosis knows of a run, beyond its results.
struct Setting {
  std::uint64_t seed = 1;
  std::optional<caps::Table> capabilities;    // None if the device would not say.
  std::vector<cpu::MatrixUnit> matrix_units;  // As far as they are known.
  std::string unknown_fault;  // A planted fault that it must do without, as with a real bug.
};

// Failures that seem to have one cause. One that two faults cause together is listed under both.
struct Diagnosis {
  std::string summary;               // What they share, as one line.
  std::vector<std::string> cases;    // By name, the smallest first.
  std::vector<std::string> matches;  // The planted faults that reproduce them; there may be none.
  std::string explanation;           // What those faults do, one a line; or what can be seen.
};

// `run` holds the cases that passed or failed. Replays failures on the CPU device under the planted
// faults. The largest diagnosis comes first. The number of replays is bounded whatever the number
// of failures, and `stop` ends them early.
std::vector<Diagnosis> diagnose(const Group& run, const Setting& setting,
                                const std::function<bool()>& stop = {});

}  // namespace tilecheck::diagnosis
