#pragma once

#include "devices/vulkan/glsl/values.h"

// The ops that tell threads apart, and those that join them.
namespace tilecheck::vulkan::glsl {

void write_id(Source& source, Values& values, const Instruction& instruction);
void write_barrier(Source& source, const program::BarrierMode& mode);
void write_wave_operation(Source& source, Values& values, const Instruction& instruction);

}  // namespace tilecheck::vulkan::glsl
