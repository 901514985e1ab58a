#pragma once

#include "kernel/kernel.h"

namespace tilecheck::kernel {

// Puts a kernel that was made or changed by hand through a Builder, which throws std::logic_error
// unless it is statically legal. Types that follow from operands are derived anew, and variables
// that nothing declares are dropped.
Kernel rebuilt(const Kernel& kernel);

}  // namespace tilecheck::kernel
