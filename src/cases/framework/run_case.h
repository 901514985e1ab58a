#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "cases/framework/case.h"
#include "cases/framework/result.h"
#include "job/device.h"

namespace tilecheck::cases {

struct CaseOptions {
  std::uint64_t seed = 1;
  std::optional<std::uint32_t> wave_size;  // None is every size that the device supports.
  bool compile_only = false;               // A case can then fail or skip, but never pass.
};

// Plans, runs and judges the case at each wave size. It skips only if no size can run. DeviceLost
// passes through.
Result run_case(const Case& test, job::Device& device, const CaseOptions& options);

}  // namespace tilecheck::cases
