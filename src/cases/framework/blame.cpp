#include "cases/framework/blame.h"

namespace tilecheck::cases {

std::optional<job::Suspect> blame(const TestJob& test_job, job::Device& device) {
  for (job::Suspect& suspect : device.suspects(test_job.job)) {
    if (judge(test_job.expectation, judged_buffers(test_job, suspect.without)).empty()) {
      return std::move(suspect);
    }
  }
  return std::nullopt;
}

}  // namespace tilecheck::cases
