#pragma once

#include <span>
#include <string>
#include <vector>

#include "check/finding.h"
#include "devices/cpu/profile.h"
#include "job/job.h"

namespace tilecheck::check {

// A job that ran under a Checker, and what came of it.
struct CheckedRun {
  const cpu::Profile& profile;
  const job::Job& job;
  std::span<const job::Buffer> outputs;
  std::span<const Finding> findings;
};

struct Portability {
  std::vector<Finding> findings;  // They point to the job's shaders.
  std::vector<std::string> notes;
};

// not-portable: runs the job again for each choice of the device that its shaders could notice.
Portability check_portability(const CheckedRun& run, unsigned threads);

}  // namespace tilecheck::check
