#include <fmt/core.h>

#include <algorithm>
#include <memory>

#include "cli/commands.h"
#include "cli/run_options.h"
#include "report/comparison.h"
#include "report/files.h"
#include "report/summary.h"
#include "report/text.h"
#include "support/printable.h"

namespace tilecheck::cli {
namespace {

using runner::Run;

struct ReportOptions {
  report::Files files;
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
      print(
          report::explain_failure(outcome, own_name(), run.header.options, report::Length::Whole) +
          '\n');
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
    print(fmt::format("== From {} to {}\n{}", runs.front().name, run.name,
                      describe(comparison, options.length())));
    worse = worse || comparison.is_worse();
  }
  if (worse || std::any_of(runs.begin(), runs.end(), is_incomplete)) return ExitCode::Failure;
  for (const Run& run : runs.subspan(1)) {
    if (const ExitCode code = exit_code_of_coverage(run); code != ExitCode::Ok) return code;
  }
  return ExitCode::Ok;
}

ExitCode make_report(const ReportOptions& options) {
  // The files come first, since a reader of standard output may leave early, as `head` does.
  const std::vector<Run> runs = report::read_and_write(options.files, [](const std::string& note) {
    fmt::print(stderr, "note: {}\n", one_line(note));
  });
  return runs.size() == 1 ? print_run(runs.front(), options) : print_comparison(runs, options);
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
                   &options->files.folders, true},
                  {"--html", "FILE", "Write one self-contained page", &options->files.html},
                  {"--junit", "FILE", "Write JUnit XML", &options->files.junit},
                  {"--failures", "FILE",
                   "Write the failures as a baseline, or bring one up to date",
                   &options->files.failures},
                  {"--baseline", "FILE", "Judge by this baseline instead of the run's own",
                   &options->files.baseline},
                  {"--verbose", "", "Explain every failure and skip, and cut no list short",
                   &options->verbose}},
      .run = [options] { return make_report(*options); }};
}

}  // namespace tilecheck::cli
