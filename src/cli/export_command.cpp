#include <fmt/core.h>

#include <algorithm>
#include <list>
#include <map>

#include "caps/table.h"
#include "cases/catalogue.h"
#include "cases/framework/rule.h"
#include "cases/framework/test_job.h"
#include "cli/commands.h"
#include "cli/supervision.h"
#include "compile/dxc.h"
#include "devices/vulkan/device.h"
#include "kernel/hlsl.h"
#include "pipeline/write.h"
#include "runner/selection.h"
#include "support/error.h"
#include "support/output.h"
#include "support/printable.h"
#include "support/shortage.h"
#include "support/version.h"
#include "worker/stage.h"

namespace tilecheck::cli {
namespace {

namespace fs = std::filesystem;

struct ExportOptions {
  std::string name;
  std::string folder;
  cases::CaseOptions cases;
  devices::DeviceOptions device;
  Supervision supervision;
};

class Reproducer {
 public:
  void add(const std::string& file, std::string content) { files_[file] = std::move(content); }

  template <typename Word>
  void add(const std::string& file, const std::vector<Word>& words) {
    add(file,
        std::string(reinterpret_cast<const char*>(words.data()), words.size() * sizeof(Word)));
  }

  bool has(const std::string& file) const { return files_.contains(file); }
  void note(const std::string& text) { notes_.push_back(text); }
  const std::vector<std::string>& notes() const { return notes_; }

  void write(const fs::path& folder) const {
    // Also those that are not written now, which would seem to belong to this case.
    std::vector<std::string> names = {"shader.dxil", "shader.comp", "shader.spv"};
    for (const auto& [file, content] : files_) names.push_back(file);
    for (const std::string& file : names) {
      std::error_code missing;
      if (!fs::exists(fs::symlink_status(folder / file, missing))) continue;
      throw InputError(fmt::format("{} already exists; choose another folder, or empty this one",
                                   (folder / file).string()));
    }
    std::error_code error;
    fs::create_directories(folder, error);
    if (error) {
      const std::string text = fmt::format("cannot make {}: {}", folder.string(), error.message());
      if (is_shortage(error)) throw Unavailable(text);
      throw InputError(text);
    }
    std::list<OutputFile> outputs;
    for (const auto& [file, content] : files_) {
      outputs.emplace_back(folder / file).write(content);
      outputs.back().close();
    }
    for (OutputFile& output : outputs) output.commit();
    for (const auto& [file, content] : files_)
      fmt::print("{}\n", one_line((folder / file).string()));
  }

 private:
  std::map<std::string, std::string> files_;
  std::vector<std::string> notes_;
};

// Most hardware has waves of 32, so that makes the reproducer that most people can run.
cases::TestJob choose_test_job(const cases::Case& test, const caps::Capabilities& capabilities,
                               cases::CaseOptions options) {
  constexpr std::uint32_t kCommonWaveSize = 32;
  const auto is_common = [](const cases::PlannedLaunch& planned) {
    return planned.launch.wave_size == kCommonWaveSize &&
           planned.applicability.verdict == caps::Verdict::Execute;
  };
  if (std::ranges::any_of(cases::plan_launches(test, capabilities, options), is_common)) {
    options.wave_size = kCommonWaveSize;
  }
  return cases::first_test_job(test, capabilities, options);
}

void add_hlsl(Reproducer& reproducer, const kernel::Kernel& kernel,
              const std::optional<std::string>& named_dxc) {
  std::optional<compile::Dxc> dxc;
  try {
    dxc = compile::find_dxc(named_dxc);
  } catch (const Unavailable&) {
    if (named_dxc) throw;
    reproducer.note("There is no DXIL: no DXC for Shader Model 6.10 was found. --dxc names one.");
  }
  Dialect dialect = dxc ? dxc->dialect : Dialect::Main;
  if (const auto obstacle = kernel::hlsl_obstacle(kernel, dialect, dxc && dxc->any_integer_array)) {
    reproducer.note(fmt::format("There is no DXIL: {}", *obstacle));
    dxc.reset();
    dialect = Dialect::Main;
  }
  const std::string hlsl = kernel::write_hlsl(kernel, dialect);
  reproducer.add("shader.hlsl", hlsl);
  try {
    if (dxc) reproducer.add("shader.dxil", compile::compile_source(*dxc, hlsl));
  } catch (const compile::CompileError& error) {
    reproducer.note(
        fmt::format("There is no DXIL: DXC did not compile the shader.\n\n{}", error.what()));
  }
}

// A Vulkan device gives what it would run, and any other what an ideal driver would.
void add_glsl(Reproducer& reproducer, const job::Dispatch& dispatch,
              const job::Device& device) try {
  std::optional<job::DriverShader> shader = device.driver_shader(dispatch);
  if (!shader) shader = vulkan::shader_for_ideal_driver(dispatch);
  reproducer.add("shader.comp", shader->text);
  if (shader->binary.empty()) throw Unavailable("glslang was not found");
  reproducer.add("shader.spv", shader->binary);
} catch (const std::runtime_error& error) {
  reproducer.note(fmt::format("There is no {}: {}",
                              reproducer.has("shader.comp") ? "SPIR-V" : "GLSL", error.what()));
}

std::string readme(const ExportOptions& options, const cases::Case& test, cases::Launch launch,
                   const Reproducer& reproducer, bool needs_extensions) {
  std::string text = fmt::format("# {}\n\n{}\n\n", test.name, test.purpose);
  for (const cases::Rule rule : test.rules) text += fmt::format("- {}\n", text_of(rule).sentence);
  text += fmt::format(
      "\nExported by tilecheck {} for the device `{}`, with seed {} and wave size {}.\n"
      "`pipeline.yaml` holds the inputs and the results that are legal. To run it:\n\n"
      "    tilecheck exec pipeline.yaml shader.{} --device DEVICE\n",
      tool_version(), options.device.name, options.cases.seed, launch.wave_size,
      reproducer.has("shader.dxil") ? "dxil" : "hlsl");
  if (!needs_extensions) {
    text += "\nOr, with llvm/offload-test-suite:\n\n    offloader pipeline.yaml shader.dxil\n";
  }
  if (reproducer.has("shader.comp")) {
    text += fmt::format(
        "\n`shader.comp` is the same shader for Vulkan. Its push constants start with the buffer "
        "`parameters`. To run it:\n\n    tilecheck run {} --device vulkan --seed {} --wave {}\n",
        test.name, options.cases.seed, launch.wave_size);
  }
  for (const std::string& note : reproducer.notes()) text += "\n" + note + "\n";
  return text;
}

ExitCode export_case(const ExportOptions& options) try {
  const InStage asking(Stage::Host, "asking " + options.device.name + " for its capabilities");
  const auto device = devices::open_device(options.device);
  const caps::Capabilities& capabilities = device->capabilities();
  const std::vector<cases::Case> all = cases::catalogue(caps::native_configurations(capabilities));
  const cases::Case& test = all[runner::find_case(all, options.name)];
  const cases::TestJob test_job = choose_test_job(test, capabilities, options.cases);

  const InStage compiling(Stage::Host, "compiling the shaders of " + test.name);
  Reproducer reproducer;
  add_hlsl(reproducer, *dispatch_of(test_job).shader->kernel, options.device.dxc);
  add_glsl(reproducer, dispatch_of(test_job), *device);

  const pipeline::WrittenPipeline written =
      pipeline::write_pipeline(test_job.job, test_job.expectation);
  reproducer.add("pipeline.yaml",
                 fmt::format("# {}: {}\n{}", test.name, test.purpose, written.text));
  for (const auto& [file, bytes] : written.data_files) reproducer.add(file, bytes);
  for (const std::string& rule : written.unchecked) {
    reproducer.note("`run` checks this too, but a pipeline cannot: " + rule);
  }
  reproducer.add("README.md",
                 readme(options, test, test_job.launch, reproducer, written.needs_extensions));
  reproducer.write(options.folder);
  for (const std::string& note : reproducer.notes()) fmt::print(stderr, "note: {}\n", note);
  return ExitCode::Ok;
} catch (const caps::QueryFailure& failure) {
  throw Unavailable(fmt::format("{} did not give its capabilities: {}; --assume-caps replaces them",
                                options.device.name, failure.what()));
}

}  // namespace

Command export_command() {
  const auto options = std::make_shared<ExportOptions>();
  Command command{
      .name = "export",
      .summary = "Write a case's shaders, inputs and expected results, for a bug report",
      .examples =
          "tilecheck export CASE bug --device vulkan --wave 32\n"
          "tilecheck exec bug/pipeline.yaml bug/shader.dxil",
      .options = {
          {"CASE", "", "The name of a case", &options->name, true},
          {"DIR", "", "The folder to write; no file in it is replaced", &options->folder, true}}};
  add_options(command, runner::options_of(options->cases));
  add_device_options(command, options->device);
  add_supervision_options(command, options->supervision);
  command.run = [options] {
    return in_worker(options->supervision, [&] { return export_case(*options); });
  };
  return command;
}

}  // namespace tilecheck::cli
