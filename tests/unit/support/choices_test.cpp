#include "support/choices.h"

#include <gtest/gtest.h>

#include <string>
#include <vector>

namespace tilecheck {
namespace {

TEST(Choices, NamesTheNearestFirst) {
  const std::vector<std::string> devices = {"cpu", "d3d12", "d3d12:warp", "vulkan"};
  EXPECT_EQ(unknown_choice("device", "D3D11", devices),
            "unknown device 'D3D11'; did you mean d3d12, d3d12:warp or cpu?");
}

TEST(Choices, FindsALongNameFromItsMisspeltStart) {
  const std::vector<std::string> names = {"caps.tier", "seed.matvec.f16.non_uniform"};
  EXPECT_EQ(nearest_choices("sed.matvec", names), "seed.matvec.f16.non_uniform or caps.tier");
}

}  // namespace
}  // namespace tilecheck
