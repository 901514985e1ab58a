#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "job/device.h"

namespace tilecheck::vulkan {

struct Options {
  // A number in the loader's order. None is the first device that is fit, hardware before software.
  std::optional<std::string> adapter;
  bool validate = false;  // A message from the validation layer fails the job that caused it.
};

// The device runs Shader::glsl if there is any, and else the program. Throws InputError for an
// adapter that is not a number, and Unavailable if the loader, a driver, a feature, glslang or the
// validation layer is missing.
std::unique_ptr<job::Device> make_device(const Options& options);

// For glsl::ideal_target; it needs no driver. Throws Declined. The binary is empty without glslang.
job::DriverShader shader_for_ideal_driver(const job::Dispatch& dispatch);

// Empty on a machine without Vulkan. The description of a device that is unfit says why.
std::vector<job::DeviceInfo> list_adapters();

}  // namespace tilecheck::vulkan
