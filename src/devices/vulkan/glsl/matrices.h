#pragma once

#include "devices/vulkan/glsl/values.h"

namespace tilecheck::vulkan::glsl {

// An instruction of the kind Matrix or MatrixElement, on cooperative matrices.
void write_matrix_operation(Source& source, Values& values, const Instruction& instruction);

}  // namespace tilecheck::vulkan::glsl
