#include "cases/framework/run_case.h"

#include <fmt/core.h>

#include "cases/framework/blame.h"
#include "cases/framework/procedure.h"
#include "cases/framework/test_job.h"
#include "kernel/hlsl.h"
#include "support/add_once.h"
#include "support/error.h"

namespace tilecheck::cases {
namespace {

std::string summary(const oracle::Mismatch& mismatch) {
  const oracle::Difference& first = mismatch.first.front();
  return fmt::format("{}: {} of {} wrong; at {} expected {}, got {}", mismatch.buffer,
                     mismatch.wrong, mismatch.total, first.place, first.expected, first.actual);
}

// Gathers the launches of one case into its result. The first failure gives the reason.
class CaseRun {
 public:
  CaseRun(const Case& test, job::Device& device, const CaseOptions& options,
          const RecogniseAdder& recognise)
      : test_(test),
        device_(device),
        options_(options),
        recognise_(recognise),
        test_jobs_(test, options.seed) {
    result_.name = test.name;
  }

  Result run() && {
    try {
      runs_a_shader(test_) ? run_shaders() : ask();
    } catch (const caps::QueryFailure& failure) {
      fail(Stage::Caps, failure.what());
    } catch (const InputError& unsound_job) {
      fail(Stage::Case, unsound_job.what());
    } catch (const std::logic_error& mistake) {
      fail(Stage::Case, mistake.what());
    }
    if (options_.compile_only && result_.status == Status::Pass) withhold_pass();
    return std::move(result_);
  }

 private:
  bool fail(Stage stage, std::string reason) {
    if (result_.status == Status::Fail) return false;
    result_.status = Status::Fail;
    result_.stage = stage;
    result_.reason = std::move(reason);
    return true;
  }

  void withhold_pass() {
    const bool compiled = runs_a_shader(test_);
    result_ = {.name = test_.name,
               .status = Status::Skip,
               .reason = compiled ? "the driver compiled it, and --compile-only runs nothing"
                                  : "it has no shader to compile",
               .stage = compiled ? Stage::Compiled : Stage::SkipList};
  }

  void ask() {
    CapabilityResult answer =
        std::get<CapabilityTest>(test_.procedure->kind)(device_.capabilities());
    if (answer.status == Status::Fail) result_.stage = Stage::Caps;
    result_.status = answer.status;
    result_.reason = std::move(answer.reason);
  }

  void run_shaders() {
    const std::vector<PlannedLaunch> all = plan_launches(test_, device_.capabilities(), options_);
    for (const PlannedLaunch& planned : all) {
      if (planned.applicability.verdict == caps::Verdict::Execute) launch(planned);
      if (planned.applicability.verdict != caps::Verdict::Fail) continue;
      fail(Stage::Caps, planned.applicability.reason);
      result_.failed_wave_sizes.push_back(planned.launch.wave_size);
    }
    if (result_.status == Status::Fail || !result_.wave_sizes.empty()) return;
    result_.status = Status::Skip;
    const PlannedLaunch* best = most_promising(all);
    result_.reason = declined_.value_or(best != nullptr ? best->applicability.reason : kNoWaveSize);
  }

  void launch(const PlannedLaunch& planned) {
    const TestJob& test_job = test_jobs_.of(planned);
    try {
      if (options_.compile_only) {
        device_.compile(test_job.job);
      } else {
        judge_execution(test_job, device_.run(test_job.job));
      }
    } catch (const job::Declined& declined) {
      if (!declined_) declined_ = declined.what();
      return;
    } catch (const job::DeviceFailure& failure) {
      fail_launch(test_job, failure.stage(), failure.what());
    }
    result_.wave_sizes.push_back(planned.launch.wave_size);
    if (options_.compile_only) return;
    for (const caps::Configuration& granted : planned.applicability.answered) {
      add_once(result_.exercised, granted.query);
    }
  }

  bool fail_launch(const TestJob& test_job, Stage stage, std::string reason) {
    result_.failed_wave_sizes.push_back(test_job.launch.wave_size);
    if (!fail(stage, std::move(reason))) return false;
    result_.evidence = {.launch = test_job.launch,
                        .shader = write_hlsl(*dispatch_of(test_job).shader->kernel)};
    return true;
  }

  void note_inexact_sums(const TestJob& test_job, std::span<const Bytes> buffers) {
    if (result_.inexact || inexact_sums(test_job.expectation, buffers).empty()) return;
    result_.inexact = true;
    if (recognise_) result_.adds_like = recognise_(test_job, buffers);
  }

  void judge_execution(const TestJob& test_job, job::Execution execution) {
    for (const std::string& operation : execution.emulated) add_once(result_.emulated, operation);
    std::vector<Bytes> buffers = judged_buffers(test_job, std::move(execution));
    std::vector<ByteSpan> initial;
    initial.reserve(test_job.job.buffers.size());
    for (const job::Buffer& buffer : test_job.job.buffers) initial.emplace_back(buffer.bytes);
    std::vector<oracle::Mismatch> mismatches = judge(test_job.expectation, buffers, initial);
    if (mismatches.empty()) return note_inexact_sums(test_job, buffers);
    if (!fail_launch(test_job, Stage::Result, summary(mismatches.front()))) return;
    if (auto shader = device_.driver_shader(dispatch_of(test_job))) {
      result_.evidence->shader = std::move(shader->text);
    }
    if (const std::optional<job::Suspect> culprit = blame(test_job, device_)) {
      result_.stage = culprit->stage.value_or(result_.stage);
      result_.reason += "; the case passes " + culprit->clause;
    }
    result_.evidence->mismatches = std::move(mismatches);
    result_.evidence->buffers = std::move(buffers);
  }

  const Case& test_;
  job::Device& device_;
  const CaseOptions& options_;
  const RecogniseAdder& recognise_;
  TestJobCache test_jobs_;
  Result result_;
  std::optional<std::string> declined_;
};

}  // namespace

Result run_case(const Case& test, job::Device& device, const CaseOptions& options,
                const RecogniseAdder& recognise) {
  return CaseRun(test, device, options, recognise).run();
}

}  // namespace tilecheck::cases
