#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "caps/applicability.h"
#include "cli/commands.h"
#include "cli/shader_file.h"
#include "cli/supervise.h"
#include "pipeline/results.h"
#include "support/choices.h"
#include "support/error.h"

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
  bool print = false;
  std::optional<std::string> save;
  pipeline::SaveAs save_as = pipeline::SaveAs::Npy;
};

// Reads each shader once, however many dispatches use it.
class Shaders {
 public:
  Shaders(const ExecOptions& options, const pipeline::Pipeline& pipeline, const EnterStage& enter)
      : options_(options),
        rules_(options.group_shared_rules ? options.group_shared_rules
                                          : pipeline.group_shared_rules),
        enter_(enter) {}

  std::shared_ptr<const job::Shader> operator()(const pipeline::Dispatch& dispatch) {
    const std::filesystem::path file = dispatch.shader.value_or(options_.shader);
    auto& shader = known_[{file, dispatch.entry_point}];
    if (shader) return shader;
    ShaderFile read =
        read_shader_file(file, dispatch.entry_point, {options_.device.dxc, options_.dxc_flags},
                         dxil::Purpose::Execute, enter_);
    enter_(Stage::Compiling, "preparing the buffers");
    if (read.module.dialect && !caps::requirements(read.module.program, 0).empty()) {
      dialect_ = read.module.dialect == dxil::Dialect::Main ? kernel::HlslDialect::Main
                                                            : kernel::HlslDialect::Preview;
    }
    const GroupSharedRules own = read.module.dialect == dxil::Dialect::Preview
                                     ? GroupSharedRules::Preview
                                     : GroupSharedRules::Current;
    shader = std::make_shared<const job::Shader>(
        job::Shader{.program = std::move(read.module.program),
                    .dxil = std::move(read.container),
                    .group_shared_rules = rules_.value_or(own)});
    return shader;
  }

  // None unless a shader uses linear algebra, and its dialect is known.
  std::optional<kernel::HlslDialect> dialect() const { return dialect_; }

 private:
  const ExecOptions& options_;
  std::optional<kernel::HlslDialect> dialect_;
  std::optional<GroupSharedRules> rules_;
  const EnterStage& enter_;
  std::map<std::pair<std::filesystem::path, std::string>, std::shared_ptr<const job::Shader>>
      known_;
};

// A driver may do anything with a shader that its answers rule out, so it is not given one.
void require_support(const job::Job& job, const caps::Capabilities& capabilities) {
  std::set<const job::Shader*> seen;
  for (const job::Step& step : job.steps) {
    const auto* dispatch = std::get_if<job::Dispatch>(&step);
    if (dispatch == nullptr || !seen.insert(dispatch->shader.get()).second) continue;
    const program::Program& program = dispatch->shader->program;
    if (caps::requirements(program, 0).empty()) continue;
    caps::Applicability outcome{caps::Verdict::Skip, "it has none of the shader's wave sizes"};
    for (const std::uint32_t size : caps::candidate_wave_sizes(program, capabilities.limits(), 0)) {
      outcome = caps::applicability(program, size, capabilities);
      if (outcome.verdict != caps::Verdict::Skip) break;
    }
    if (outcome.verdict == caps::Verdict::Skip) throw job::Declined(outcome.reason);
    if (outcome.verdict == caps::Verdict::Fail) throw job::DeviceFailure("caps", outcome.reason);
  }
}

void print_notes(const std::vector<std::string>& notes) {
  for (const std::string& note : notes) fmt::print(stderr, "note: {}\n", note);
}

void print_mismatch(const pipeline::Result& result, const oracle::Mismatch& mismatch) {
  if (mismatch.wrong == 0) {
    fmt::print("FAIL {} ({}): {}\n", result.label, result.origin, mismatch.rule);
    return;
  }
  fmt::print("FAIL {} ({}): {} of {} elements of {} break {}\n", result.label, result.origin,
             mismatch.wrong, mismatch.total, mismatch.buffer, mismatch.rule);
  for (const oracle::Difference& difference : mismatch.first) {
    fmt::print("  {}: expected {}, got {}\n", difference.place, difference.expected,
               difference.actual);
  }
  if (mismatch.wrong > mismatch.first.size()) {
    fmt::print("  and {} more\n", mismatch.wrong - mismatch.first.size());
  }
}

// Whether all of them pass.
bool judge_results(const pipeline::Outputs& outputs) {
  const auto& results = outputs.pipeline().results;
  std::size_t failed = 0;
  for (const pipeline::Result& result : results) {
    if (const auto mismatch = pipeline::judge(result, outputs)) {
      print_mismatch(result, *mismatch);
      ++failed;
    } else {
      fmt::print("pass {}\n", result.label);
    }
  }
  if (!results.empty()) fmt::print("{} passed, {} failed\n", results.size() - failed, failed);
  return failed == 0;
}

void hand_over(const ExecOptions& options, const pipeline::Outputs& outputs) {
  constexpr std::uint64_t kValuesShownUnasked = 1024;
  if (options.print || (!options.save && outputs.pipeline().results.empty())) {
    fmt::print("{}", outputs.print(options.print ? UINT64_MAX : kValuesShownUnasked));
  }
  if (!options.save) return;
  for (const auto& file : outputs.save(*options.save, options.save_as)) {
    fmt::print(stderr, "saved {}\n", file.string());
  }
}

ExitCode execute(const ExecOptions& options, const EnterStage& enter) try {
  enter(Stage::Reading, "reading " + options.pipeline);
  const pipeline::Pipeline pipeline = pipeline::read_pipeline(options.pipeline);
  Shaders shaders(options, pipeline, enter);
  pipeline::BoundPipeline bound = pipeline::bind(pipeline, std::ref(shaders));
  bound.job.schedule_seed = options.seed;
  print_notes(bound.notes);

  enter(Stage::Compiling, "opening the device " + options.device.name);
  devices::DeviceOptions device_options = options.device;
  device_options.d3d12.dialect = shaders.dialect();
  const auto device = devices::open_device(device_options);
  if (devices::needs_dxil(options.device.name)) require_support(bound.job, device->capabilities());
  enter(Stage::Running, "running " + options.shader);
  const job::Execution execution = device->run(std::move(bound.job));
  print_notes(execution.notes);

  enter(Stage::Compiling, "judging the results");
  const pipeline::Outputs outputs(pipeline, bound.placements, execution.buffers);
  hand_over(options, outputs);
  return judge_results(outputs) ? ExitCode::Ok : ExitCode::Failure;
} catch (const job::Declined& declined) {
  throw Unavailable(
      fmt::format("{} cannot run {}: {}", options.device.name, options.shader, declined.what()));
} catch (const job::DeviceFailure& failure) {
  fmt::print(stderr, "tilecheck: {} failed at the stage '{}': {}\n", options.device.name,
             failure.stage(), failure.what());
  return ExitCode::Failure;
} catch (const job::DeviceLost& lost) {
  fmt::print(stderr, "tilecheck: {} was lost: {}\n", options.device.name, lost.what());
  return ExitCode::Failure;
}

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
          "tilecheck exec net.yaml net.hlsl --save out -- -D WIDTH=64",
      .options = {
          {"PIPELINE", "", "The buffers, bindings and expected results, as YAML",
           &options->pipeline, true},
          {"SHADER", "", "A DXIL container, or HLSL", &options->shader, true},
          {"DXC_FLAGS", "", "After --: flags for DXC, if the shader is HLSL", &options->dxc_flags},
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
    return supervise(options->supervision,
                     [&](const EnterStage& enter) { return execute(*options, enter); });
  };
  return command;
}

}  // namespace tilecheck::cli
