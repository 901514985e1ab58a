// Lanes must meet on a Vulkan driver exactly where they do on the CPU device.

#include <gtest/gtest.h>

#include <cstdlib>

#include "devices/cpu/device.h"
#include "devices/vulkan/device.h"
#include "program/verify.h"
#include "unit/random_flow/random_flow.h"

namespace tilecheck::vulkan {
namespace {

TEST(ControlFlow, IsThatOfTheCpuDevice) {
  const std::vector<job::DeviceInfo> adapters = list_adapters();
  if (adapters.empty() || adapters.front().name != "vulkan") {
    ASSERT_EQ(std::getenv("CI"), nullptr) << "no Vulkan driver is found";
    GTEST_SKIP() << "no Vulkan driver is found";
  }
  // scripts/test sets this when it installs the layer.
  const auto driver = make_device({.validate = std::getenv("VK_ADD_LAYER_PATH") != nullptr});
  const auto reference = cpu::make_device(cpu::load_profile("reference"), {});
  const std::uint32_t wave_size = driver->capabilities().limits().min_wave_size;
  for (std::uint32_t seed = 0; seed < 150; ++seed) {
    program::Program program = generate(seed, random_flow::Trace::Lanes);
    program.wave_size = {wave_size, wave_size};
    verify(program);
    ASSERT_EQ(random_flow::run(*driver, program), random_flow::run(*reference, program))
        << "seed " << seed;
  }
}

}  // namespace
}  // namespace tilecheck::vulkan
