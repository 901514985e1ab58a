#pragma once

#include "kernel/kernel.h"
#include "program/program.h"

namespace tilecheck::program {

// The program that DXC would make of the kernel's HLSL, with the same registers.
Program lower(const kernel::Kernel& kernel);

}  // namespace tilecheck::program
