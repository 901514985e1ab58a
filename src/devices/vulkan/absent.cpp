// Stands in for this folder in a build without Vulkan.

#include "devices/vulkan/device.h"
#include "devices/vulkan/glsl/shader.h"
#include "support/error.h"

namespace tilecheck::vulkan {

constexpr const char* kAbsent =
    "this tilecheck was built without Vulkan; docs/vulkan.md says what that needs";

std::unique_ptr<job::Device> make_device(const Options&) {
  throw Unavailable(kAbsent);
}

job::DriverShader shader_for_ideal_driver(const job::Dispatch& dispatch) {
  return {"GLSL", glsl::write_ideal_shader(dispatch).text};
}

std::vector<job::DeviceInfo> list_adapters() {
  return {};
}

}  // namespace tilecheck::vulkan
