#pragma once

#include <functional>

#include "program/block_order.h"

namespace tilecheck::cpu {

// Moves arithmetic and constant-buffer loads out of the loops in which their operands do not
// change. DXC leaves this to the driver. None of them can fail, so running one early is harmless.
void hoist_invariants(program::BlockOrder& order, const program::Program& program,
                      const std::function<bool(const program::Instruction&)>& must_stay);

}  // namespace tilecheck::cpu
