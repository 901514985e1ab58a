#pragma once

#include <vector>

#include "devices/cpu/engine/code.h"

namespace tilecheck::cpu {

// The steps that keep a program's atomics on buffers in the order that atomic_order.h describes.
// A program that has no such atomic gets none.
class OrderingSteps {
 public:
  explicit OrderingSteps(const program::Program& program);

  bool has_atomics() const { return logs_ || waits_; }
  // Of the step that must run before the instruction's own, with the same operands; or null.
  StepFunction before(const program::Instruction& instruction) const;

 private:
  bool needs_turn(const program::Instruction& instruction) const;

  std::vector<bool> is_used_;  // For each value.
  bool logs_ = false;
  bool waits_ = false;
};

}  // namespace tilecheck::cpu
