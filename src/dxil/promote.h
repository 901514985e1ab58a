#pragma once

#include "program/program.h"

namespace tilecheck::dxil {

// Turns the local variables that are reached only at fixed places into plain values. Unoptimised
// DXIL keeps every matrix in such a variable, where each Set would copy it whole. What is left
// unused is for `prune`.
void promote_variables(program::Program& program);

}  // namespace tilecheck::dxil
