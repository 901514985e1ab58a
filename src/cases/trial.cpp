#include "cases/trial.h"

#include <algorithm>

#include "caps/rules.h"
#include "cases/plan.h"
#include "cases/procedure.h"
#include "oracle/case_error.h"
#include "program/lower.h"
#include "support/error.h"

namespace tilecheck::cases {
namespace {

const Experiment& experiment_of(const Case& test) {
  if (!runs_a_shader(test)) throw Unavailable(test.name + " only asks questions; it has no shader");
  return std::get<Experiment>(test.procedure->kind);
}

Candidate plan_at(const Case& test, Launch launch, const caps::Capabilities* capabilities) {
  const auto plan = std::make_shared<Plan>(launch);
  experiment_of(test).plan(*plan);
  const auto shader = std::make_shared<job::Shader>();
  shader->kernel = plan->shader().finish();
  shader->program = program::lower(*shader->kernel);
  Candidate candidate{launch, plan, shader};
  if (capabilities == nullptr) return candidate;

  caps::Applicability& outcome = candidate.applicability;
  outcome = caps::applicability(shader->program, launch.wave_size, *capabilities);
  for (const caps::Requirement& gate : plan->gates()) {
    if (outcome.verdict != caps::Verdict::Execute) break;
    const caps::Applicability gated = caps::applicability(gate, *capabilities);
    outcome.verdict = gated.verdict;
    outcome.reason = gated.reason;
    outcome.answered.insert(outcome.answered.end(), gated.answered.begin(), gated.answered.end());
  }
  return candidate;
}

bool is_skipped(const Candidate& candidate) {
  return candidate.applicability.verdict == caps::Verdict::Skip;
}

}  // namespace

bool runs_a_shader(const Case& test) {
  return std::holds_alternative<Experiment>(test.procedure->kind);
}

Trial trial_at(const Case& test, Launch launch, std::uint64_t seed,
               const caps::Capabilities* capabilities) {
  return Trials(test, seed).of(plan_at(test, launch, capabilities));
}

Trial first_trial(const Case& test, const caps::Capabilities& capabilities,
                  const CaseOptions& options) {
  const std::vector<Candidate> all = candidates(test, capabilities, options);
  const Candidate* best = most_promising(all);
  if (best == nullptr) throw Unavailable(test.name + " applies at none of the device's wave sizes");
  if (best->applicability.verdict != caps::Verdict::Execute) {
    throw Unavailable(test.name + " cannot run on this device: " + best->applicability.reason);
  }
  return Trials(test, options.seed).of(*best);
}

const job::Shader& shader_of(const Trial& trial) {
  for (const job::Step& step : trial.job.steps) {
    if (const auto* dispatch = std::get_if<job::Dispatch>(&step)) return *dispatch->shader;
  }
  throw oracle::CaseError("a trial has no dispatch");
}

std::vector<Candidate> candidates(const Case& test, const caps::Capabilities& capabilities,
                                  const CaseOptions& options) {
  const Experiment& experiment = experiment_of(test);
  const caps::Limits limits = capabilities.limits();
  if (const auto broken = caps::malformation(limits)) {
    throw caps::QueryFailure(describe(limits) + ": " + *broken);
  }
  std::vector<Candidate> chosen;
  for (const std::uint32_t wave_size : caps::wave_sizes_of(limits)) {
    if (options.wave_size.value_or(wave_size) != wave_size) continue;
    std::vector<Candidate> tried;
    for (const std::uint32_t group_size : experiment.group_sizes(wave_size)) {
      tried.push_back(plan_at(test, {wave_size, group_size}, &capabilities));
      if (!is_skipped(tried.back())) break;
    }
    if (const Candidate* best = most_promising(tried)) chosen.push_back(*best);
  }
  return chosen;
}

const Candidate* most_promising(const std::vector<Candidate>& candidates) {
  const Candidate* best = nullptr;
  for (const Candidate& candidate : candidates) {
    if (!is_skipped(candidate)) return &candidate;
    if (best == nullptr ||
        candidate.applicability.answered.size() > best->applicability.answered.size()) {
      best = &candidate;
    }
  }
  return best;
}

const Trial& Trials::of(const Candidate& candidate) {
  const auto& answered = candidate.applicability.answered;
  const oracle::Latitude latitude{
      .narrower_sums = std::any_of(answered.begin(), answered.end(), [](const auto& granted) {
        return granted.answer.has(caps::SupportFlag::EmulatedOutputs);
      })};
  std::vector<std::uint32_t> facts = candidate.plan->launch_facts_read();
  facts.push_back(latitude.narrower_sums ? 1 : 0);

  if (made_for_ != facts) {
    if (test_.rules.empty()) throw oracle::CaseError("the case names no rule");
    made_for_.reset();
    trial_ = {};
    candidate.plan->realise(trial_.job, trial_.expectation, test_.rules.front(),
                            Random(seed_).bits() ^ stable_hash(test_.name), latitude);
    if (trial_.expectation.buffers.empty()) throw oracle::CaseError("the case has no output");
    made_for_ = std::move(facts);
  }
  trial_.launch = candidate.launch;
  for (job::Step& step : trial_.job.steps) {
    if (auto* dispatch = std::get_if<job::Dispatch>(&step)) {
      dispatch->shader = candidate.shader;
      dispatch->groups = {candidate.plan->groups(), 1, 1};
    }
  }
  return trial_;
}

}  // namespace tilecheck::cases
