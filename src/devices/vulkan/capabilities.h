#pragma once

#include "caps/table.h"
#include "devices/vulkan/glsl/target.h"

namespace tilecheck::vulkan {

// The answers to LinAlg's queries that follow from a driver's lists.
caps::Table capability_table(const caps::Limits& limits, const glsl::Target& target);

}  // namespace tilecheck::vulkan
