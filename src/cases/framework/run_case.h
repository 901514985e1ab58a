#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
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

struct TestJob;

// Gives Result::adds_like for the buffers that a launch left.
using RecogniseAdder = std::function<std::string(const TestJob&, std::span<const Bytes>)>;

// Plans, runs and judges the case at each wave size. It skips only if no size can run. DeviceLost
// passes through.
Result run_case(const Case& test, job::Device& device, const CaseOptions& options,
                const RecogniseAdder& recognise = {});

}  // namespace tilecheck::cases
