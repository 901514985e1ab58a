#pragma once

#include "devices/vulkan/glsl/arrays.h"
#include "devices/vulkan/glsl/buffers.h"

namespace tilecheck::vulkan::glsl {

// A load, store or accumulation of a Wave or ThreadGroup matrix, in a buffer or an array.
void write_matrix_access(Source& source, Values& values, Buffers& buffers, Arrays& arrays,
                         const Instruction& instruction);

}  // namespace tilecheck::vulkan::glsl
