#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "caps/applicability.h"
#include "check/checker.h"
#include "check/portability.h"
#include "cli/commands.h"
#include "cli/exec_report.h"
#include "cli/shader_file.h"
#include "cli/supervise.h"
#include "pipeline/results.h"
#include "support/choices.h"
#include "support/error.h"
#include "worker/stage.h"

namespace tilecheck::cli {
namespace {

struct ExecOptions {
  std::string pipeline;
  std::string shader;
  std::vector<std::string> dxc_flags;
  devices::DeviceOptions device;
  Supervision supervision;
  std::optional<GroupSharedRules> group_shared_rules;
  std::uint64_t seed = 0;
  bool check = false;
  bool json = false;
  bool print = false;
  std::optional<std::string> save;
  pipeline::SaveAs save_as = pipeline::SaveAs::Npy;
};

GroupSharedRules rules_of(const dxil::Module& module) {
  return module.dialect ? group_shared_rules_of(*module.dialect) : GroupSharedRules::Current;
}

// A driver may do anything with a shader that its answers rule out, so it is not given one.
void require_support(const job::Job& job, const caps::Capabilities& capabilities) {
  std::set<const job::Shader*> seen;
  for (const job::Step& step : job.steps) {
    const auto* dispatch = std::get_if<job::Dispatch>(&step);
    if (dispatch == nullptr || !seen.insert(dispatch->shader.get()).second) continue;
    const program::Program& program = dispatch->shader->program;
    if (caps::requirements(program, 0).empty()) continue;
    const auto outcome = caps::choose_wave_size(program, capabilities, 0).applicability;
    if (outcome.verdict == caps::Verdict::Skip) throw job::Declined(outcome.reason);
    if (outcome.verdict == caps::Verdict::Fail)
      throw job::DeviceFailure(tilecheck::Stage::Caps, outcome.reason);
  }
}

class Session {
 public:
  Session(const ExecOptions& options, const EnterStage& enter)
      : options_(options),
        enter_(enter),
        report_(options.json ? json_report() : text_report()),
        files_{.pipeline = options.pipeline} {}

  ExitCode run() && {
    enter_(Stage::Reading, "reading " + options_.pipeline);
    pipeline_ = pipeline::read_pipeline(options_.pipeline);
    pipeline::BoundPipeline bound = pipeline::bind(
        pipeline_, [this](const pipeline::Dispatch& dispatch) { return shader_of(dispatch); });
    bound.job.schedule_seed = options_.seed;
    report_->add_notes(bound.notes);
    try {
      options_.check ? run_checked(bound) : run_plain(bound);
    } catch (const job::Declined& declined) {
      throw Unavailable(fmt::format("{} cannot run {}: {}", options_.device.name, options_.shader,
                                    declined.what()));
    } catch (const job::DeviceFailure& failure) {
      fail(fmt::format("failed at the stage '{}': {}", name(failure.stage()), failure.what()));
    } catch (const job::DeviceLost& lost) {
      fail(fmt::format("was lost: {}", lost.what()));
    }
    report_->finish();
    return failed_ ? ExitCode::Failure : ExitCode::Ok;
  }

 private:
  // Reads each shader once, however many dispatches use it.
  std::shared_ptr<const job::Shader> shader_of(const pipeline::Dispatch& dispatch) {
    const std::filesystem::path file = dispatch.shader.value_or(options_.shader);
    auto& shader = shaders_[{file, dispatch.entry_point}];
    if (shader) return shader;
    ShaderFile read =
        read_shader_file(file, dispatch.entry_point, {options_.device.dxc, options_.dxc_flags},
                         dxil::Purpose::Execute, enter_);
    enter_(Stage::Compiling, "preparing the buffers");
    if (read.module.dialect && !caps::requirements(read.module.program, 0).empty()) {
      dialect_ = read.module.dialect;
    }
    const GroupSharedRules rules = options_.group_shared_rules.value_or(
        pipeline_.group_shared_rules.value_or(rules_of(read.module)));
    shader =
        std::make_shared<const job::Shader>(job::Shader{.program = std::move(read.module.program),
                                                        .dxil = std::move(read.container),
                                                        .group_shared_rules = rules});
    files_.shaders[shader.get()] = file.string();
    return shader;
  }

  std::unique_ptr<job::Device> open_device(cpu::Observer* observer) const {
    enter_(Stage::Compiling, "opening the device " + options_.device.name);
    devices::DeviceOptions device_options = options_.device;
    device_options.d3d12.dialect = dialect_;
    auto device = devices::open_device(device_options, observer);
    const auto announce = [this](const Activity& activity) {
      enter_(Stage::Running,
             activity.clause.empty() ? "running " + options_.shader : std::string(activity.clause));
    };
    announce({});
    listen_to_stages(announce);
    return device;
  }

  void run_plain(pipeline::BoundPipeline& bound) {
    const auto device = open_device(nullptr);
    if (devices::needs_dxil(options_.device.name))
      require_support(bound.job, device->capabilities());
    conclude(bound, device->run(std::move(bound.job)));
  }

  void run_checked(const pipeline::BoundPipeline& bound) {
    check::Checker checker;
    const auto device = open_device(&checker);
    job::Execution execution;
    try {
      execution = device->run(bound.job);
    } catch (const job::DeviceFailure&) {
      add_findings(checker.take_findings());  // They may say why.
      throw;
    } catch (const InputError&) {
      // So may these: a stray index or layout is often a value that was never written.
      if (const auto findings = checker.take_findings(); !findings.empty()) {
        add_findings(findings);
        report_->finish();
      }
      throw;
    }
    const std::vector<check::Finding> findings = checker.take_findings();
    add_findings(findings);

    cpu::Profile profile = *devices::cpu_profile(options_.device.name);
    profile.capabilities = caps::capture(device->capabilities());
    const check::Portability portability = check::check_portability(
        {profile, bound.job, execution.buffers, findings}, options_.device.threads,
        [&](std::string_view choice) {
          enter_(Stage::Running, fmt::format("running {} again {}", options_.shader, choice));
        });
    add_findings(portability.findings);
    report_->add_notes(portability.notes);
    conclude(bound, execution);
  }

  void add_findings(const std::vector<check::Finding>& findings) {
    report_->add_findings(findings, files_);
    failed_ = failed_ || count_of(findings, check::Severity::Error) != 0;
  }

  void conclude(const pipeline::BoundPipeline& bound, const job::Execution& execution) {
    enter_(Stage::Compiling, "judging the results");
    report_->add_notes(execution.notes);
    const pipeline::Outputs outputs(pipeline_, bound.placements, execution.buffers);
    for (const pipeline::Result& result : pipeline_.results) {
      const auto mismatch = pipeline::judge(result, outputs);
      report_->add_result(result, mismatch);
      failed_ = failed_ || mismatch;
    }
    constexpr std::uint64_t kValuesShownUnasked = 1024;
    const bool has_other_purpose =
        options_.save || options_.check || options_.json || !pipeline_.results.empty();
    if (options_.print || !has_other_purpose) {
      fmt::print("{}", outputs.print(options_.print ? UINT64_MAX : kValuesShownUnasked));
    }
    if (!options_.save) return;
    for (const auto& file : outputs.save(*options_.save, options_.save_as)) {
      fmt::print(stderr, "saved {}\n", file.string());
    }
  }

  void fail(const std::string& event) {
    fmt::print(stderr, "tilecheck: {} {}\n", options_.device.name, event);
    failed_ = true;
  }

  const ExecOptions& options_;
  const EnterStage& enter_;
  std::unique_ptr<ExecReport> report_;
  FileNames files_;
  pipeline::Pipeline pipeline_;
  std::map<std::pair<std::filesystem::path, std::string>, std::shared_ptr<const job::Shader>>
      shaders_;
  // None unless a shader uses linear algebra, and its dialect is known.
  std::optional<Dialect> dialect_;
  bool failed_ = false;
};

// Sets `target` to the enumerator at the word's position.
template <typename Enum, typename Target>
std::function<void(const std::string&)> one_of(const std::vector<std::string>& words,
                                               Target& target) {
  return [words, &target](const std::string& word) {
    const auto found = std::find(words.begin(), words.end(), word);
    if (found == words.end()) throw InputError(unknown_choice("value", word, words));
    target = static_cast<Enum>(found - words.begin());
  };
}

}  // namespace

Command exec_command() {
  const auto options = std::make_shared<ExecOptions>();
  Command command{
      .name = "exec",
      .summary = "Run your own compute shader, as DXIL or HLSL, and check its results",
      .examples =
          "tilecheck exec examples/legal/mlp_f16.yaml examples/legal/mlp_f16.dxil\n"
          "tilecheck exec --check net.yaml net.hlsl\n"
          "tilecheck exec net.yaml net.hlsl --save out -- -D WIDTH=64",
      .options = {
          {"PIPELINE", "", "The buffers, bindings and expected results, as YAML",
           &options->pipeline, true},
          {"SHADER", "", "A DXIL container, or HLSL", &options->shader, true},
          {"DXC_FLAGS", "", "After --: flags for DXC, if the shader is HLSL", &options->dxc_flags},
          {"--check", "", "Report what is illegal or not portable in the shader", &options->check},
          {"--json", "", "Print the results and the findings as one JSON object", &options->json},
          {"--print", "", "Print every value of the buffers that were written", &options->print},
          {"--save", "DIR", "Save the buffers that were written, one file each", &options->save},
          {"--save-as", "FORM", "npy (the default) or raw",
           one_of<pipeline::SaveAs>({"npy", "raw"}, options->save_as)},
          {"--group-shared-rules", "RULES",
           "current or preview (default: those of the shader's dialect)",
           one_of<GroupSharedRules>({"current", "preview"}, options->group_shared_rules)},
          {"--seed", "N", "Chooses how the CPU device interleaves waves", &options->seed},
      }};
  add_supervision_options(command, options->supervision);
  add_device_options(command, options->device);
  // It applies to the suite's own kernels; HLSL given here always goes through DXC.
  std::erase_if(command.options, [](const Option& option) { return option.name == "--compiler"; });
  command.run = [options] {
    if (options->json && options->print) {
      throw InputError("--json and --print both need standard output; --save keeps the buffers");
    }
    if (options->check && options->device.fault) {
      throw InputError("--check needs a correct device, so it excludes --fault");
    }
    return supervise(options->supervision,
                     [&](const EnterStage& enter) { return Session(*options, enter).run(); });
  };
  return command;
}

}  // namespace tilecheck::cli
