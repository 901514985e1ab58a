#pragma once

#include <functional>
#include <string>
#include <vector>

#include "check/portability.h"
#include "job/device.h"

namespace tilecheck::check {

// Its parties point to the job's shaders.
struct Outcome {
  std::vector<Finding> findings;
  std::vector<std::string> notes;
  std::vector<Party> waves;  // Where they are, while an execution is under way.
};

struct FullCheck {
  // Runs the job on the user's CPU device under this observer.
  std::function<job::Execution(cpu::Observer&)> run_first;
  cpu::Choices choices;  // Of that device.
  unsigned threads = 1;
  std::vector<ConvertedBuffer> converted;
  std::vector<Kind> accepted_kinds;
  RoundingJudge judge_rounding;
  // Is given all that is known, several times a second and at the end, also before an exception.
  std::function<void(const Outcome&)> progress;
};

// All that `exec --check` does: every check at every wave size that the job's shaders allow, and
// then a comparison with what other devices would give. Returns the first execution, and throws
// what that throws.
job::Execution check_fully(const job::Job& job, const FullCheck& setup);

}  // namespace tilecheck::check
