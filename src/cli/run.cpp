#include "runner/run.h"

#include <fmt/core.h>

#include <memory>

#include "cases/framework/test_job.h"
#include "cli/commands.h"
#include "cli/run_options.h"
#include "report/console.h"
#include "runner/interrupt.h"
#include "runner/service.h"

namespace tilecheck::cli {
namespace {

using runner::RunOptions;

ExitCode run(RunOptions options) {
  if (devices::needs_dxil(options.device.name)) options.device.through_dxc = true;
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
    if (outcome.result.status == cases::Status::Skip && outcome.result.stage != Stage::Compiled) {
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

Command run_command() {
  const auto options = std::make_shared<RunOptions>();
  Command command{.name = "run",
                  .summary = "Run conformance cases on a device",
                  .examples = R"(tilecheck run
                    tilecheck run 'multiply.*' --device vulkan --level full
                    tilecheck run --device d3d12 --out results --baseline known-failures.csv
                    tilecheck run seed.matvec --fault vector-read-as-packed)",
                  .run = [options] { return run(*options); }};
  use_every_core(options->device);
  add_options(command, runner::options_of(options->selection));
  add_options(command, runner::options_of(*options));
  return command;
}

// What a runner::Worker starts.
Command worker_command() {
  const auto options = std::make_shared<RunOptions>();
  return {.name = "worker", .options = runner::options_of(*options), .run = [options] {
            worker::serve(runner::make_service(options->device, options->cases));
            return ExitCode::Ok;
          }};
}

}  // namespace tilecheck::cli
