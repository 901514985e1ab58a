#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "devices/vulkan/glsl/memory.h"

namespace tilecheck::vulkan::glsl {

// Where a matrix lies. Offset and stride are expressions, in bytes.
struct Place {
  Memory& memory;
  std::string offset;
  std::string stride;
  MatrixLayout layout = MatrixLayout::RowMajor;
  ComponentType stored = ComponentType::F32;
};

// Vulkan wants a layout as a constant, so this branches between those that `layout`, an expression,
// may name. `obstacle` says why Vulkan cannot do one, or gives nothing.
void for_layout(Source& source, std::string_view layout,
                const std::vector<MatrixLayout>& candidates,
                const std::function<std::string(MatrixLayout)>& obstacle,
                const std::function<void(MatrixLayout)>& body);

// The condition that the matrix lies in its memory; empty if it always does. LinAlg lets a device
// check a matrix as a whole.
std::string is_inside(Source& source, const Place& place, Shape shape);

// The offset from the start of the array, which may begin before the view.
std::string offset_in(const Memory::Array& array, std::string_view offset);

}  // namespace tilecheck::vulkan::glsl
