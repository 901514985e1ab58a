#include "runner/run.h"

#include <fmt/core.h>

#include <algorithm>
#include <memory>

#include "cases/framework/test_job.h"
#include "cli/commands.h"
#include "cli/run_options.h"
#include "report/console.h"
#include "runner/interrupt.h"
#include "runner/service.h"
#include "spec/limits.h"
#include "support/error.h"

namespace tilecheck::cli {
namespace {

using runner::RunOptions;

runner::Shard parse_shard(const std::string& text) {
  const std::size_t slash = text.find('/');
  if (slash == std::string::npos)
    throw InputError(fmt::format("'{}' is not I/N, such as 1/4", text));
  const auto count = parse_number(text.substr(slash + 1), 1, runner::Shard::kMost);
  const auto index = parse_number(text.substr(0, slash), 1, count);
  return {static_cast<unsigned>(index), static_cast<unsigned>(count)};
}

Option repeat_option(RunOptions& options) {
  constexpr unsigned kMostRepeats = 1000000;
  return {"--repeat", "N", "Run each case N times; it passes only if it always does",
          [&options](const std::string& text) {
            options.repeat = static_cast<unsigned>(parse_number(text, 1, kMostRepeats));
          }};
}

ExitCode run(RunOptions options) {
  if (devices::needs_dxil(options.device.name)) options.device.through_dxc = true;
  if (options.timeout_seconds <= 0) throw InputError("--timeout: it must be more than 0 seconds");
  std::vector<std::string> typed = own_arguments();
  typed.insert(typed.begin(), "tilecheck");

  report::Console console(own_name());
  const runner::Run run = runner::execute(options, runner::quote_command(typed), console);
  if (runner::unfinished(run) && options.out) console.note("add --resume to finish the run");
  console.end(run);
  runner::pass_on_interrupt();
  return exit_code_of(run);
}

}  // namespace

ExitCode exit_code_of(const runner::Run& run) {
  const runner::Tally tally = runner::tally(run.outcomes);
  if (tally.unexpected > 0) return ExitCode::Failure;
  return exit_code_of_coverage(run);
}

// Queries and plain shaders alone are a success only if nothing else was asked for.
ExitCode exit_code_of_coverage(const runner::Run& run) {
  bool skipped = false;
  bool skipped_linalg = false;
  bool ran = false;
  for (const runner::Outcome& outcome : run.outcomes) {
    const bool linalg = cases::runs_linalg(outcome.parameters);
    if (outcome.result.status == cases::Status::Skip) {
      skipped = true;
      skipped_linalg = skipped_linalg || linalg;
    } else if (linalg) {
      return ExitCode::Ok;
    } else {
      ran = true;
    }
  }
  if (!skipped || (ran && !skipped_linalg)) return ExitCode::Ok;
  std::fflush(stdout);
  fmt::print(stderr, "note: every case {}was skipped, so nothing was tested\n",
             ran ? "with a LinAlg operation " : "");
  return ExitCode::CouldNotRun;
}

void add_selection_options(Command& command, runner::Selection& selection) {
  command.options.insert(
      command.options.end(),
      {{"GLOB", "", "A case, a family such as seed.matvec, or a pattern with * and ?",
        &selection.patterns},
       {"--level", "quick|full", "How thorough to be (default: quick)",
        [&](const std::string& text) { selection.level = runner::parse_level(text); }},
       {"--shard", "I/N", "Take part I of N, counting from 1",
        [&](const std::string& text) { selection.shard = parse_shard(text); }}});
}

void add_case_options(Command& command, cases::CaseOptions& options) {
  const auto set_wave = [&options](const std::string& text) {
    const auto is_it = [&](std::uint32_t size) { return std::to_string(size) == text; };
    const auto* const size = std::find_if(kWaveSizes.begin(), kWaveSizes.end(), is_it);
    if (size == kWaveSizes.end()) {
      throw InputError(fmt::format("'{}' is not 4, 8, 16, 32, 64 or 128", text));
    }
    options.wave_size = *size;
  };
  command.options.insert(
      command.options.end(),
      {{"--seed", "N", "Choose the cases' data (default: 1)", &options.seed},
       {"--wave", "N", "Use this wave size only (default: each that the device has)", set_wave}});
}

Command run_command() {
  const auto options = std::make_shared<RunOptions>();
  Command command{.name = "run",
                  .summary = "Run conformance cases on a device",
                  .examples = R"(tilecheck run
                    tilecheck run 'multiply.*' --device vulkan --level full
                    tilecheck run --device d3d12 --out results --baseline known-failures.csv
                    tilecheck run seed.matvec --fault vector-read-as-packed)",
                  .run = [options] { return run(*options); }};
  add_selection_options(command, options->selection);
  add_case_options(command, options->cases);
  command.options.insert(
      command.options.end(),
      {{"--out", "DIR", "Write the results to a folder, each as it arrives", &options->out},
       {"--resume", "", "Finish the run that --out holds", &options->resume},
       {"--sync", "", "Force every result to disk, for a machine that may hang", &options->sync},
       {"--baseline", "FILE", "Expect the failures that are listed as name,Status",
        &options->baseline},
       {"--skips", "FILE", "Do not run the cases that match a listed pattern", &options->skips},
       {"--timeout", "SECONDS", "Give up on a case after this long (default: 60)",
        &options->timeout_seconds},
       repeat_option(*options),
       {"--check", "", "Fail a case whose own shader is illegal, as exec --check judges it",
        &options->device.check},
       {"--fail-fast", "", "Stop at the first unexpected result", &options->fail_fast},
       {"--in-process", "", "Use no workers, for a debugger; a crash then ends the run",
        &options->in_process}});
  add_device_options(command, options->device);
  return command;
}

// What a runner::Worker starts. It takes runner::result_arguments.
Command worker_command() {
  const auto options = std::make_shared<RunOptions>();
  Command command{.name = "worker",
                  .options = {repeat_option(*options), {"--check", "", "", &options->device.check}},
                  .run = [options] {
                    runner::serve(options->device, options->cases);
                    return ExitCode::Ok;
                  }};
  add_case_options(command, options->cases);
  add_device_options(command, options->device);
  return command;
}

}  // namespace tilecheck::cli
