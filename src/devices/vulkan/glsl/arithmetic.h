#pragma once

#include <string>
#include <string_view>

#include "devices/vulkan/glsl/values.h"

// The ops that only compute: elementwise ones, and those that rearrange.
namespace tilecheck::vulkan::glsl {

void write_elementwise(Source& source, Values& values, const Instruction& instruction);
void write_rearrangement(Source& source, Values& values, const Instruction& instruction);

// An elementwise op of two scalars.
std::string apply(Source& source, Op op, Scalar scalar, std::string_view a, std::string_view b);

}  // namespace tilecheck::vulkan::glsl
