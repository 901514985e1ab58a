#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "caps/applicability.h"
#include "cases/case.h"
#include "cases/result.h"
#include "cases/run_case.h"
#include "job/job.h"
#include "oracle/expectation.h"

namespace tilecheck::cases {

class Plan;

// The job is a pure function of the case, the launch and the seed, so it can be replayed. The
// expectation also allows for the EMULATED_OUTPUTS flag of the device that it was made for.
struct Trial {
  Launch launch;
  job::Job job;
  oracle::Expectation expectation;
};

// False for a case that only questions capabilities. It has no trial.
bool runs_a_shader(const Case& test);

// For a device that answers as `capabilities` does; without them, for one that emulates nothing.
Trial trial_at(const Case& test, Launch launch, std::uint64_t seed,
               const caps::Capabilities* capabilities = nullptr);

// At the smallest wave size at which the case can run. Throws Unavailable, with the reason, if
// there is none or the case runs no shader.
Trial first_trial(const Case& test, const caps::Capabilities& capabilities,
                  const CaseOptions& options);

// The shader of a trial's one dispatch.
const job::Shader& shader_of(const Trial& trial);

// A case's shader at one launch, and whether a device can run it. There is no data yet.
struct Candidate {
  Launch launch;
  std::shared_ptr<const Plan> plan;
  std::shared_ptr<const job::Shader> shader;
  caps::Applicability applicability;
};

// For each wave size at which the case applies, the first group size that is not skipped; if all
// are, the one that came furthest. Throws QueryFailure if the device's limits are malformed.
std::vector<Candidate> candidates(const Case& test, const caps::Capabilities& capabilities,
                                  const CaseOptions& options);

// The first that is not skipped, or else the one whose refusal says most. Null if there are none.
const Candidate* most_promising(const std::vector<Candidate>& candidates);

// Makes the trials of one case, and keeps their data for as long as the launch does not change it.
class Trials {
 public:
  Trials(const Case& test, std::uint64_t seed) : test_(test), seed_(seed) {}

  // Valid until the next call. Throws CaseError.
  const Trial& of(const Candidate& candidate);

 private:
  const Case& test_;
  std::uint64_t seed_;
  std::optional<std::vector<std::uint32_t>> made_for_;
  Trial trial_;
};

}  // namespace tilecheck::cases
