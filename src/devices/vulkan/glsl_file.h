#pragma once

#include "compile/glslang.h"
#include "devices/vulkan/glsl/shader.h"

namespace tilecheck::vulkan {

// Throws InputError if a user's GLSL does not compile, or is not what its signature says. A driver
// may crash on such a shader, and would then be blamed.
void check_file(const glsl::Shader& shader, const compile::FloatControls& controls);

}  // namespace tilecheck::vulkan
