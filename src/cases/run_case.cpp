#include "cases/run_case.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "cases/plan.h"
#include "cases/procedure.h"
#include "cases/rule.h"
#include "cases/trial.h"
#include "kernel/hlsl.h"
#include "support/add_once.h"
#include "support/error.h"
#include "support/ids.h"

namespace tilecheck::cases {
namespace {

constexpr const char* kNoWaveSize = "the case applies at none of the wave sizes that may run";

std::string summary(const oracle::Mismatch& mismatch) {
  const oracle::Difference& first = mismatch.first.front();
  return fmt::format("{}: {} of {} wrong; at {} expected {}, got {}", mismatch.buffer,
                     mismatch.wrong, mismatch.total, first.place, first.expected, first.actual);
}

// Gathers the launches of one case into its result. The first failure gives the reason.
class CaseRun {
 public:
  CaseRun(const Case& test, job::Device& device, const CaseOptions& options)
      : test_(test), device_(device), options_(options), trials_(test, options.seed) {
    result_.name = test.name;
  }

  Result run() && {
    try {
      runs_a_shader(test_) ? experiment() : inquire();
    } catch (const caps::QueryFailure& failure) {
      fail("caps", failure.what());
    } catch (const InputError& unsound_job) {
      fail("case", unsound_job.what());
    } catch (const std::logic_error& mistake) {
      fail("case", mistake.what());
    }
    return std::move(result_);
  }

 private:
  bool fail(std::string stage, std::string reason) {
    if (result_.status == Status::Fail) return false;
    result_.status = Status::Fail;
    result_.stage = std::move(stage);
    result_.reason = std::move(reason);
    return true;
  }

  void inquire() {
    Finding finding = std::get<Inquiry>(test_.procedure->kind)(device_.capabilities());
    if (finding.status == Status::Fail) result_.stage = "caps";
    result_.status = finding.status;
    result_.reason = std::move(finding.reason);
  }

  void experiment() {
    const std::vector<Candidate> all = candidates(test_, device_.capabilities(), options_);
    for (const Candidate& candidate : all) {
      if (candidate.applicability.verdict == caps::Verdict::Execute) launch(candidate);
      if (candidate.applicability.verdict != caps::Verdict::Fail) continue;
      fail("caps", candidate.applicability.reason);
      result_.failed_wave_sizes.push_back(candidate.launch.wave_size);
    }
    if (result_.status == Status::Fail || !result_.wave_sizes.empty()) return;
    result_.status = Status::Skip;
    const Candidate* best = most_promising(all);
    result_.reason = declined_.value_or(best != nullptr ? best->applicability.reason : kNoWaveSize);
  }

  void launch(const Candidate& candidate) {
    const Trial& trial = trials_.of(candidate);
    try {
      judge_execution(trial, device_.run(trial.job));
    } catch (const job::Declined& declined) {
      if (!declined_) declined_ = declined.what();
      return;
    } catch (const job::DeviceFailure& failure) {
      fail_launch(trial, failure.stage(), failure.what());
    }
    result_.wave_sizes.push_back(candidate.launch.wave_size);
    for (const caps::Configuration& granted : candidate.applicability.answered) {
      add_once(result_.exercised, granted.query);
    }
  }

  bool fail_launch(const Trial& trial, std::string stage, std::string reason) {
    result_.failed_wave_sizes.push_back(trial.launch.wave_size);
    if (!fail(std::move(stage), std::move(reason))) return false;
    result_.evidence = {.launch = trial.launch, .shader = write_hlsl(*shader_of(trial).kernel)};
    return true;
  }

  static std::vector<Bytes> judged_buffers(const Trial& trial, job::Execution execution) {
    std::vector<Bytes> buffers(trial.job.buffers.size());
    for (const oracle::ExpectedBuffer& judged : trial.expectation.buffers) {
      if (judged.buffer >= execution.buffers.size()) continue;
      buffers[judged.buffer] = std::move(execution.buffers[judged.buffer].bytes);
    }
    return buffers;
  }

  // A shader that has no kernel is not compiled, so the device runs its program.
  bool passes_without_dxc(const Trial& trial) {
    if (!device_.info().details.contains("dialect")) return false;
    job::Job job = trial.job;
    for (job::Step& step : job.steps) {
      if (auto* dispatch = std::get_if<job::Dispatch>(&step)) {
        dispatch->shader = std::make_shared<job::Shader>(job::Shader{dispatch->shader->program});
      }
    }
    try {
      return judge(trial.expectation, judged_buffers(trial, device_.run(std::move(job)))).empty();
    } catch (const InputError&) {
      return false;  // The device runs only DXIL.
    }
  }

  bool passes_with_host_conversions(const Trial& trial) {
    std::optional<job::Execution> execution = device_.run_with_host_conversions(trial.job);
    return execution &&
           judge(trial.expectation, judged_buffers(trial, std::move(*execution))).empty();
  }

  void judge_execution(const Trial& trial, job::Execution execution) {
    for (const std::string& operation : execution.emulated) add_once(result_.emulated, operation);
    const bool may_round_freely =
        execution.sums_are_unspecified && test_.rules.front() == Rule::Precision;
    std::vector<Bytes> buffers = judged_buffers(trial, std::move(execution));
    std::vector<oracle::Mismatch> mismatches = judge(trial.expectation, buffers);
    if (mismatches.empty()) return;
    const bool misconverted = passes_with_host_conversions(trial);
    // Rounding is no excuse for a matrix that was converted wrongly.
    if (may_round_freely && !misconverted) {
      throw job::Declined("the device's API does not say how a product rounds; LinAlg forbids " +
                          summary(mismatches.front()));
    }
    if (!fail_launch(trial, "result", summary(mismatches.front()))) return;
    if (auto compiled = device_.vulkan_shader(*shader_of(trial).kernel)) {
      result_.evidence->shader = std::move(compiled->glsl);
    }
    if (passes_without_dxc(trial)) {
      result_.stage = "miscompiled";
      result_.reason += "; the case passes without DXC";
    } else if (misconverted) {
      result_.stage = "conversion";
      result_.reason += "; the case passes if the host converts the layout";
    }
    result_.evidence->mismatches = std::move(mismatches);
    result_.evidence->buffers = std::move(buffers);
  }

  const Case& test_;
  job::Device& device_;
  const CaseOptions& options_;
  Trials trials_;
  Result result_;
  std::optional<std::string> declined_;
};

std::string show_launches(const std::vector<Candidate>& all) {
  std::string text = "\nLaunches:\n";
  for (const auto& [launch, plan, shader, applicability] : all) {
    constexpr std::array kVerdicts = {"runs", "skips: ", "fails: "};
    text +=
        fmt::format("  wave size {}, group size {}: {}{}\n", launch.wave_size, launch.group_size,
                    kVerdicts.at(index_of(applicability.verdict)), applicability.reason);
  }
  return text;
}

std::string show_shader(const Candidate& candidate) {
  std::string text = fmt::format("\nRequirements at wave size {}:\n", candidate.launch.wave_size);
  std::vector<caps::Requirement> needs =
      caps::requirements(candidate.shader->program, candidate.launch.wave_size);
  for (const caps::Requirement& gate : candidate.plan->gates()) add_once(needs, gate);
  for (const caps::Requirement& need : needs) text += "  " + describe(need) + "\n";
  if (needs.empty()) text += "  none\n";
  return text + "\nShader:\n" + write_hlsl(*candidate.shader->kernel);
}

std::string show_glsl(const Candidate& candidate, const job::Device& device) {
  try {
    const auto compiled = device.vulkan_shader(*candidate.shader->kernel);
    return compiled ? "\nGLSL for this device:\n" + compiled->glsl : "";
  } catch (const job::Declined& declined) {
    return fmt::format("\nThere is no GLSL for this device: {}\n", declined.what());
  }
}

}  // namespace

Result run_case(const Case& test, job::Device& device, const CaseOptions& options) {
  return CaseRun(test, device, options).run();
}

std::string show_case(const Case& test, const job::Device& device, const CaseOptions& options) {
  constexpr std::array kLevels = {"quick", "full", "on request"};
  std::string text = fmt::format("{}\n{}\n\nLevel: {}\n\nParameters:\n", test.name, test.purpose,
                                 kLevels.at(index_of(test.level)));
  for (const auto& [key, value] : test.parameters) text += fmt::format("  {}: {}\n", key, value);
  text += "\nRules:\n";
  for (const Rule rule : test.rules) {
    text += fmt::format("  {}: {}\n", text_of(rule).name, text_of(rule).sentence);
  }
  if (!runs_a_shader(test)) return text + "\nThe case only asks questions; it has no shader.\n";

  const std::vector<Candidate> all = candidates(test, device.capabilities(), options);
  if (all.empty()) return text + fmt::format("\nLaunches:\n  none: {}\n", kNoWaveSize);
  const Candidate& best = *most_promising(all);
  return text + show_launches(all) + show_shader(best) + show_glsl(best, device);
}

}  // namespace tilecheck::cases
