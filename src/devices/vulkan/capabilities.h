#pragma once

#include "caps/table.h"
#include "kernel/glsl.h"

namespace tilecheck::vulkan {

// The answers to LinAlg's queries that follow from a driver's lists.
caps::Table capability_table(const caps::Limits& limits, const kernel::GlslTarget& target);

}  // namespace tilecheck::vulkan
