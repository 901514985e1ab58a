#include "runner/run.h"

#include <fmt/core.h>

#include <memory>

#include "cli/commands.h"
#include "cli/run_options.h"
#include "report/console.h"
#include "report/text.h"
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

ExitCode exit_code_of_coverage(const runner::Run& run) {
  const std::optional<std::string> reason = report::nothing_tested(run);
  if (!reason) return ExitCode::Ok;
  std::fflush(stdout);
  fmt::print(stderr, "note: {}\n", *reason);
  return ExitCode::CouldNotRun;
}

Option shrink_time_option(double& seconds) {
  return {"--shrink-time", "SECONDS", "Cut a failure down for this long at most (default: 60)",
          [&seconds](const std::string& text) {
            constexpr std::uint64_t kWeek = 604'800;
            seconds = static_cast<double>(parse_whole_number(text, 0, kWeek));
          }};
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
