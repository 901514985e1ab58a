#pragma once

#include <optional>

#include "cases/framework/test_job.h"
#include "job/device.h"

namespace tilecheck::cases {

// The first of the device's suspects that is shown to cause the job's wrong result.
std::optional<job::Suspect> blame(const TestJob& test_job, job::Device& device);

}  // namespace tilecheck::cases
