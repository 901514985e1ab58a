#pragma once

#include "caps/capabilities.h"
#include "compile/glslang.h"
#include "devices/vulkan/adapter.h"
#include "devices/vulkan/glsl/target.h"

namespace tilecheck::vulkan {

// A driver's answers, in the terms of the GLSL writer and the compiler.
struct Offer {
  caps::Limits limits;
  glsl::Target target;
  compile::FloatControls float_controls;
};

Offer read_offer(const Api& api, const Adapter& adapter);

}  // namespace tilecheck::vulkan
