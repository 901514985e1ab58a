#pragma once

#include <chrono>
#include <optional>
#include <string>

#include "random/shrink/edit.h"
#include "runner/worker.h"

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

// Cuts a failed case down while it stays legal and fails in the same manner. The worker runs each
// candidate, so crashes and time-outs shrink too. Throws Unavailable, with the reason, for a case
// that the oracle cannot follow or that does not fail again.
Shrunk shrink(Worker& worker, const cases::Result& failure, std::chrono::duration<double> patience);

}  // namespace tilecheck::runner
