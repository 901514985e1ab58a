#pragma once

#include <chrono>
#include <optional>
#include <string>

#include "random/shrink/edit.h"
#include "runner/crew.h"

namespace tilecheck::runner {

// What is left of a case that still fails as it did.
struct Shrunk {
  random::Edits edits;
  random::Remnant remnant;
  Outcome outcome;
  std::uint32_t statements_before = 0;
  bool is_finished = true;  // Unless time ran out, no single edit takes it further.
};

// How a case failed, without what differs between the failures of one bug: "result", or
// "crash pipeline: the worker was ended by signal N".
std::string manner_of(const cases::Result& result);

// Cuts a failed case down while it stays legal and fails in the same manner. Workers run the
// candidates, so crashes and time-outs shrink too. Their number changes only how long it takes.
// Throws Unavailable, with the reason, for a case that the oracle cannot follow or that does not
// fail again.
Shrunk shrink(Crew& crew, const Outcome& failure, std::chrono::duration<double> patience);

}  // namespace tilecheck::runner
