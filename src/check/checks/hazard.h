#pragma once

#include <cstdint>

#include "check/check.h"
#include "check/checks/shadow.h"

namespace tilecheck::check {

// Why two accesses to one byte are a data race. The warnings come first.
enum class Hazard : std::uint8_t {
  None,
  SameData,    // Waves or groups store one value, which they computed from data.
  Lockstep,    // Lanes of a wave take turns, with no barrier.
  GroupStore,  // One ThreadGroup operation follows another's store.
  LanesWrite,  // Lanes of a wave store different values.
  LostUpdate,  // Lanes of a wave each load, change and store.
  Waves,
  WrongBarrier,  // Waves meet in between, but order another kind of memory.
  Groups,
  NotCoherent,  // Groups hand it over, through a view that is not globallycoherent.
};

inline Severity severity_of(Hazard hazard) {
  return hazard >= Hazard::LanesWrite ? Severity::Error : Severity::Warning;
}

struct Conflict {
  Hazard hazard = Hazard::None;
  Stamp earlier;
  std::size_t access = 0;  // Among those of the operation.
  std::uint64_t address = 0;
};

Finding explain(const Context& context, const Operation& operation, const Conflict& conflict);

}  // namespace tilecheck::check
