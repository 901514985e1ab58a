#pragma once

#include "program/program.h"

namespace tilecheck::dxil {

// Removes the instructions, block parameters, values and arrays on which no effect depends. Blocks
// and edges all stay, because they decide where lanes reconverge, and so does every LinAlg
// instruction, because a driver must support it whether or not its result is used.
void prune(program::Program& program);

}  // namespace tilecheck::dxil
