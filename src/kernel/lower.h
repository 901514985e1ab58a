#pragma once

#include "kernel/kernel.h"
#include "program/program.h"

namespace tilecheck::kernel {

// The program that a correct compiler would make of the kernel's HLSL, with the same registers. A
// native vector that meets a packed matrix is narrowed to the matrix's type, with or without a
// bias.
program::Program lower(const Kernel& kernel);

}  // namespace tilecheck::kernel
