#include <fmt/core.h>

#include <algorithm>
#include <memory>

#include "cli/commands.h"
#include "cli/run_options.h"
#include "report/comparison.h"
#include "report/html.h"
#include "report/junit.h"
#include "report/summary.h"
#include "report/text.h"
#include "runner/lists.h"
#include "runner/merge.h"
#include "support/error.h"
#include "support/files.h"
#include "support/printable.h"

namespace tilecheck::cli {
namespace {

using runner::Run;

struct ReportOptions {
  std::vector<std::string> folders;
  std::optional<std::string> html;
  std::optional<std::string> junit;
  std::optional<std::string> baseline;
  std::optional<std::string> failures;
  bool verbose = false;

  report::Length length() const { return verbose ? report::Length::Whole : report::Length::Short; }
};

void print(const std::string& text) {
  fmt::print("{}", printable(text));
}

bool is_incomplete(const Run& run) {
  return !report::incompleteness(run).empty();
}

ExitCode print_run(const Run& run, const ReportOptions& options) {
  print(report::introduce(run));
  for (const runner::Outcome& outcome : run.outcomes) {
    const runner::BaselineVerdict verdict = runner::baseline_verdict(outcome);
    const bool listed = options.verbose && outcome.result.status != cases::Status::Pass;
    if (listed || runner::fails_the_run(verdict)) print(report::headline(outcome));
    if (options.verbose && verdict == runner::BaselineVerdict::NewFailure) {
      print(report::explain_failure(outcome, own_name(), run.header.options) + '\n');
    }
  }
  print(report::summarise_skips(run, options.length()) + report::summarise(run, options.length()));
  return is_incomplete(run) ? ExitCode::Failure : exit_code_of(run);
}

ExitCode print_comparison(std::span<const Run> runs, const ReportOptions& options) {
  for (const Run& run : runs) {
    print(fmt::format("== {}\n{}{}\n", run.name, report::introduce(run),
                      report::summarise(run, options.length())));
  }
  bool worse = false;
  for (const Run& run : runs.subspan(1)) {
    const report::RunComparison comparison = report::compare(runs.front(), run);
    print(fmt::format("== From {} to {}\n{}", runs.front().name, run.name, describe(comparison)));
    worse = worse || comparison.is_worse();
  }
  if (worse || std::any_of(runs.begin(), runs.end(), is_incomplete)) return ExitCode::Failure;
  for (const Run& run : runs.subspan(1)) {
    if (const ExitCode code = exit_code_of_coverage(run); code != ExitCode::Ok) return code;
  }
  return ExitCode::Ok;
}

ExitCode make_report(const ReportOptions& options) {
  std::vector<Run> runs = runner::read_and_merge(options.folders);
  if (options.baseline) {
    const runner::Baseline baseline = runner::read_baseline(*options.baseline);
    for (Run& run : runs) {
      run.header.options.baseline = options.baseline;
      for (runner::Outcome& outcome : run.outcomes) runner::apply_baseline(baseline, outcome);
    }
  }
  if (options.failures && runs.size() > 1) {
    throw InputError(
        fmt::format("--failures needs one run, but these folders hold {}", runs.size()));
  }
  const ExitCode code =
      runs.size() == 1 ? print_run(runs.front(), options) : print_comparison(runs, options);
  if (options.html) write_text_file(*options.html, report::write_html(runs));
  if (options.junit) write_text_file(*options.junit, report::write_junit(runs));
  // It may be about to replace a baseline, which would lose the failures that did not run.
  if (options.failures && is_incomplete(runs.front())) {
    fmt::print(stderr, "note: {} was not written, as the run is incomplete\n",
               printable(*options.failures));
  } else if (options.failures) {
    write_text_file(*options.failures, runner::write_failures(runs.front().outcomes));
  }
  return code;
}

}  // namespace

Command report_command() {
  const auto options = std::make_shared<ReportOptions>();
  return {
      .name = "report",
      .summary = "Merge the shards of a run, compare runs, and write HTML or JUnit XML",
      .examples = R"(tilecheck report results --html report.html
                     tilecheck report shard-1 shard-2 --junit junit.xml --failures failures.csv
                     tilecheck report yesterday today)",
      .options = {{"DIR", "",
                   "A folder of 'run --out', or a folder of such folders. Shards are merged, and "
                   "each later run is compared with the first",
                   &options->folders, true},
                  {"--html", "FILE", "Write one self-contained page", &options->html},
                  {"--junit", "FILE", "Write JUnit XML", &options->junit},
                  {"--failures", "FILE", "Write the failures of all shards, as a baseline",
                   &options->failures},
                  {"--baseline", "FILE", "Judge by this baseline instead of the run's own",
                   &options->baseline},
                  {"--verbose", "", "Explain every failure and skip, and cut no list short",
                   &options->verbose}},
      .run = [options] { return make_report(*options); }};
}

}  // namespace tilecheck::cli
