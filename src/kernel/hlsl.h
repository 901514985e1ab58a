#pragma once

#include <optional>
#include <string>

#include "kernel/kernel.h"
#include "spec/dialect.h"

namespace tilecheck::kernel {

// Why `dialect` cannot express the kernel, if it cannot.
std::optional<std::string> hlsl_obstacle(const Kernel& kernel, Dialect dialect);

// For `-T cs_6_10 -enable-16bit-types`, with the entry point `main`.
std::string write_hlsl(const Kernel& kernel, Dialect dialect = Dialect::Main);

}  // namespace tilecheck::kernel
