#include "reproducer/readme.h"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>

#include "devices/options.h"
#include "report/text.h"
#include "support/printable.h"
#include "support/version.h"

namespace tilecheck::reproducer {
namespace {

using cases::Status;
using runner::Outcome;

// Whatever a driver or a compiler says goes into an indented block, where it stays text, and after
// a word of ours, so that it cannot pose as a command.
std::string fact(std::string_view title, const std::string& value) {
  return value.empty() ? "" : fmt::format("    {}: {}\n", one_line(title), one_line(value));
}

std::string quoted_lines(const std::string& text) {
  std::string block;
  for (const std::string& line : report::lines_of(text)) block += "    | " + one_line(line) + "\n";
  return block;
}

std::string write_setting(const Request& request, const Contents& contents) {
  const devices::DeviceOptions& options = request.run.device;
  std::string text = fact("Device", options.name + ", " + contents.device.description) +
                     fact("Driver", contents.device.driver);
  for (const auto& [key, value] : contents.device.details) text += fact("With " + key, value);
  return text + fact("Planted fault", options.fault.value_or("")) +
         fact("Assumed capabilities", options.assumed_caps.value_or("")) +
         fact("Exported by", fmt::format("tilecheck {}", tool_version())) +
         fact("Launch",
              fmt::format("wave size {}, group size {}, seed {}", contents.launch.wave_size,
                          contents.launch.group_size, request.run.cases.seed)) +
         fact("Parameters", report::joined(contents.parameters, ", "));
}

std::string write_outcome(const Outcome& outcome) {
  const cases::Result& result = outcome.result;
  std::string text = fact("Stage", std::string(name(result.stage))) +
                     fact("Emulated", report::joined(result.emulated, ", "));
  text += result.reason.find('\n') == std::string::npos
              ? fact("Reason", result.reason)
              : "    Reason:\n" + quoted_lines(result.reason);
  if (!outcome.output.empty())
    text += "\nThe driver's last output:\n\n" + quoted_lines(outcome.output);
  if (!result.evidence || result.evidence->mismatches.empty()) return text;

  const std::vector<oracle::Mismatch>& mismatches = result.evidence->mismatches;
  text += "\nThe first wrong elements. Bytes count from the start of their buffer:\n\n";
  std::size_t shown = 0;
  // A later one has the inputs if the first, such as a stray write, has none.
  for (const oracle::Mismatch& mismatch : mismatches) {
    if (shown != 0 && mismatch.inputs.empty()) continue;
    ++shown;
    const std::string lines = report::explain_mismatch(mismatch, report::Length::Whole);
    for (const std::string& line : report::lines_of(lines)) text += "  " + one_line(line) + "\n";
  }
  if (shown == mismatches.size()) return text;
  return text + fmt::format("\nThere {} {}.\n", mismatches.size() - shown == 1 ? "is" : "are",
                            report::counted(mismatches.size() - shown, "more wrong result"));
}

std::string exec_command(const Request& request, const Contents& contents, const char* shader,
                         Status status) {
  devices::DeviceOptions device = request.run.device;
  device.through_dxc = false;
  device.dxc.reset();
  std::vector<std::string> words = arguments_of(devices::options_of(device), Bearing::SetsUp);
  words.insert(words.begin(), {"tilecheck", "exec", kPipelineFile, shader});
  if (std::string_view(shader) == kDxilFile && contents.dxil_rules == GroupSharedRules::Preview) {
    words.insert(words.end(), {"--group-shared-rules", "preview"});
  }
  if (devices::is_cpu(device.name)) {
    words.insert(words.end(), {"--seed", std::to_string(contents.schedule_seed)});
  }
  std::ranges::move(runner::timeout_arguments(request.run, status), std::back_inserter(words));
  return "    " + one_line(runner::quote_command(words)) + "\n";
}

// Only those that need nothing but tilecheck and what the exported run itself needed.
std::string write_commands(const Request& request, const Contents& contents, Status status) {
  const devices::DeviceOptions& device = request.run.device;
  const bool runs_glsl = devices::runs_glsl(device.name);
  const bool runs_dxil = device.through_dxc || devices::needs_dxil(device.name);
  const bool has_dxil = contents.files.contains(kDxilFile);
  std::string commands;
  if (runs_glsl && contents.files.contains(contents.glsl_file)) {
    commands += exec_command(request, contents, contents.glsl_file.c_str(), status);
  }
  if (has_dxil && (runs_dxil || !runs_glsl)) {
    commands += exec_command(request, contents, kDxilFile, status);
  }

  std::string text;
  if (!commands.empty()) {
    text = "In this folder, run the files, which you can edit. This needs no DXC:\n\n" + commands +
           "\n";
  }
  runner::RunOptions run = request.run;
  run.cases.wave_size = contents.launch.wave_size;
  if (!runs_dxil) run.device.dxc.reset();
  text += fmt::format(
      "{} the case that is built into tilecheck {}. This needs {}DXC:\n\n    {}\n\n",
      commands.empty() ? "In this folder, run" : "Or run", tool_version(), runs_dxil ? "" : "no ",
      one_line(runner::rerun_command("tilecheck", request.name, run, status)));
  text += "Exit code 0 is a pass, 1 a failure, and 3 means that the device cannot run it.\n";
  return text;
}

std::string write_files(const Request& request, const Contents& contents) {
  const auto item = [&](const char* file, const std::string& what) {
    return contents.files.contains(file) ? fmt::format("- `{}`: {}\n", file, what) : "";
  };
  std::string text =
      item(kPipelineFile, std::string("the inputs, and all results that are legal.") +
                              (contents.needs_extensions
                                   ? ""
                                   : " The `offloader` of llvm/offload-test-suite reads it too.")) +
      item(kHlslFile, "the shader. With a DXC for Shader Model 6.10, `exec` takes it too.") +
      item(kDxilFile, "what DXC made of it.") +
      item(contents.glsl_file.c_str(),
           devices::runs_glsl(request.run.device.name)
               ? "the GLSL that this driver is given. Its `#pragma tilecheck` lines say how it is "
                 "bound."
               : "the GLSL for a Vulkan driver that has every feature. For a real driver, export "
                 "again with `--device vulkan`.") +
      item(kSpirvFile, "its SPIR-V.");
  for (const std::string& note : contents.notes) text += "\n" + quoted_lines(note);
  return text;
}

}  // namespace

std::string verdict_of(const Request& request, const std::optional<Outcome>& outcome) {
  const auto verb = [&] {
    if (!outcome) return "was not run";
    switch (outcome->result.status) {
      case Status::Pass: return "passes";
      case Status::Fail: return "fails";
      case Status::Skip: return "is skipped";
      case Status::Crash: return "crashes";
      default: return "times out";
    }
  };
  const std::string& device = request.run.device.name;
  return fmt::format("The case {} on {}.", verb(), one_line(device.substr(0, device.find(':'))));
}

std::string write_readme(const Request& request, const Contents& contents,
                         const std::optional<Outcome>& outcome,
                         const std::optional<Outcome>& before_shrinking) {
  std::string text =
      fmt::format("# {}\n\n{} It checks these rules:\n\n", request.name, contents.purpose);
  for (const std::string& rule : contents.rules) text += fmt::format("- {}\n", rule);
  std::string result = outcome ? write_outcome(*outcome) : "";
  if (before_shrinking) result += "\n## Before shrinking\n\n" + write_outcome(*before_shrinking);
  return text + fmt::format("\n## Result\n\n{}\n\n{}{}\n## Running it\n\n{}\n## Files\n\n{}",
                            verdict_of(request, outcome), write_setting(request, contents), result,
                            write_commands(request, contents,
                                           outcome ? outcome->result.status : Status::Skip),
                            write_files(request, contents));
}

}  // namespace tilecheck::reproducer
