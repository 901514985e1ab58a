#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "caps/capabilities.h"
#include "cases/framework/result.h"

namespace tilecheck::cases {

class Plan;

// The group sizes to try at a wave size, best first. None means that the case does not apply there.
using GroupSizes = std::function<std::vector<std::uint32_t>(std::uint32_t wave_size)>;

GroupSizes waves(std::uint32_t count);
GroupSizes threads(std::uint32_t count);
// For ThreadGroup scope: several waves if the device allows it, and otherwise whatever it does.
GroupSizes any_group();
// waves(count) at Wave scope, and any_group() at ThreadGroup scope.
GroupSizes groups_for(MatrixScope scope, std::uint32_t count = 1);

// Runs a shader and judges what it leaves. `plan` must depend on nothing but its Plan.
struct ShaderTest {
  GroupSizes group_sizes;
  std::function<void(Plan&)> plan;
};

struct TestJob;

// Makes its shader and its data together, to suit the device, for one wave size: the given one, or
// else one of its own choice. Null if the device has nothing for it there.
using WholeTest = std::function<std::shared_ptr<const TestJob>(
    const caps::Capabilities&, std::optional<std::uint32_t> wave_size)>;

struct CapabilityResult {
  Status status = Status::Pass;
  std::string reason;
};

// Only questions the device. A QueryFailure fails the case.
using CapabilityTest = std::function<CapabilityResult(const caps::Capabilities&)>;

struct Procedure {
  std::variant<ShaderTest, WholeTest, CapabilityTest> kind;
};

}  // namespace tilecheck::cases
