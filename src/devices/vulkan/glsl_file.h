#pragma once

#include "devices/vulkan/adapter.h"
#include "devices/vulkan/glsl/shader.h"
#include "devices/vulkan/offer.h"

namespace tilecheck::vulkan {

// A driver may crash on a shader that is not valid for it, and would then be blamed. So this throws
// InputError if a user's GLSL does not compile or is not what its signature says, and Declined if
// it has an extension or a matrix that the driver lacks.
void check_file(const glsl::Shader& shader, const Adapter& adapter, const Offer& offer);

}  // namespace tilecheck::vulkan
