#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "cases/case.h"
#include "cases/result.h"
#include "job/device.h"

namespace tilecheck::cases {

struct CaseOptions {
  std::uint64_t seed = 1;
  std::optional<std::uint32_t> wave_size;  // None is every size that the device supports.
};

// Plans, runs and judges the case at each wave size. It skips only if no size can run. DeviceLost
// passes through.
Result run_case(const Case& test, job::Device& device, const CaseOptions& options);

// What `show` prints: the purpose, the rules, the requirements and the shader.
std::string show_case(const Case& test, const job::Device& device, const CaseOptions& options);

}  // namespace tilecheck::cases
