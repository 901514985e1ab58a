#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "program/program.h"

namespace tilecheck::inspect {

// What a shader reads from one declared buffer, as far as its code shows.
struct Use {
  std::optional<ComponentType> type;                 // None if it only writes there, or counts.
  std::optional<MatrixLayout> layout;                // An optimal one that it loads.
  std::map<std::uint64_t, ComponentType> constants;  // What it reads at fixed offsets.
  bool picks_from_few = false;  // It gives a layout, or an index into resources.
};

// By range.
std::vector<Use> uses_of(const program::Program& program);

}  // namespace tilecheck::inspect
