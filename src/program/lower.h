#pragma once

#include "kernel/kernel.h"
#include "program/program.h"

namespace tilecheck::program {

// The program that a correct compiler would make of the kernel's HLSL, with the same registers. A
// native vector that meets a packed matrix is narrowed to the matrix's type, with or without a
// bias.
Program lower(const kernel::Kernel& kernel);

}  // namespace tilecheck::program
