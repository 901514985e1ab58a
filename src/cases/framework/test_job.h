#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "caps/applicability.h"
#include "cases/framework/allowances.h"
#include "cases/framework/case.h"
#include "cases/framework/result.h"
#include "cases/framework/run_case.h"
#include "job/job.h"
#include "oracle/expectation.h"

namespace tilecheck::cases {

class Plan;

// The job is a pure function of the case, the launch and the seed, so it can be replayed. The
// data and the expectation also follow the Allowances of the device that it was made for.
struct TestJob {
  Launch launch;
  job::Job job;
  oracle::Expectation expectation;
};

// False for a case that only questions capabilities. It has no test job.
bool runs_a_shader(const Case& test);

// Whether the case with these parameters runs a LinAlg operation. A stored result has them too.
bool runs_linalg(const std::vector<Parameter>& parameters);

// For a device that answers as `capabilities` does; without them, for one that emulates nothing.
TestJob test_job_at(const Case& test, Launch launch, std::uint64_t seed,
                    const caps::Capabilities* capabilities = nullptr);

// At the smallest wave size at which the case can run. Throws Unavailable, with the reason, if
// there is none or the case runs no shader.
TestJob first_test_job(const Case& test, const caps::Capabilities& capabilities,
                       const CaseOptions& options);

// It has just one.
const job::Dispatch& dispatch_of(const TestJob& test_job);

// By the job's buffer ids; empty for one that is not judged.
std::vector<Bytes> judged_buffers(const TestJob& test_job, job::Execution execution);

inline constexpr const char* kNoWaveSize =
    "the case applies at none of the wave sizes that may run";

// A case's shader at one launch, and whether a device can run it. There is no data yet.
struct PlannedLaunch {
  Launch launch;
  std::shared_ptr<const Plan> plan;
  std::shared_ptr<const job::Shader> shader;
  caps::Applicability applicability;
  Allowances allowances;
  std::shared_ptr<const TestJob> whole;  // A WholeTest has this in place of a plan.
};

Allowances allowances_of(const std::vector<caps::Configuration>& granted,
                         const caps::Limits& limits);

// For each wave size at which the case applies, the first group size that is not skipped; if all
// are, the one that came furthest. Throws QueryFailure if the device's limits are malformed.
std::vector<PlannedLaunch> plan_launches(const Case& test, const caps::Capabilities& capabilities,
                                         const CaseOptions& options);

// The first that is not skipped, or else the one whose refusal says most. Null if there are none.
const PlannedLaunch* most_promising(const std::vector<PlannedLaunch>& launches);

// Makes the test jobs of one case, and keeps their data for as long as the launch does not change
// it.
class TestJobCache {
 public:
  TestJobCache(const Case& test, std::uint64_t seed) : test_(test), seed_(seed) {}

  // Valid until the next call. Throws CaseError.
  const TestJob& of(const PlannedLaunch& planned);

 private:
  const Case& test_;
  std::uint64_t seed_;
  std::optional<std::vector<std::uint32_t>> made_for_;
  Allowances allowances_;
  TestJob test_job_;
};

}  // namespace tilecheck::cases
