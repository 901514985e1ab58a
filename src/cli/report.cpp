#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <list>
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
#include "support/output.h"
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

void guard_outputs(FileGuard& guard, const ReportOptions& options) {
  std::error_code missing;
  const bool updates_baseline =
      options.baseline && options.failures &&
      std::filesystem::equivalent(*options.baseline, *options.failures, missing);
  if (options.baseline && !updates_baseline) guard.reads(*options.baseline, "the baseline");
  if (options.html) guard.writes(*options.html, "--html");
  if (options.junit) guard.writes(*options.junit, "--junit");
  if (options.failures) guard.writes(*options.failures, "--failures");
}

// None if no file is to be written.
std::optional<std::string> failures_of(std::span<const Run> runs, const runner::Baseline& baseline,
                                       const ReportOptions& options) {
  if (!options.failures) return std::nullopt;
  if (runs.size() > 1) {
    throw InputError(
        fmt::format("--failures needs one run, but these folders hold {}", runs.size()));
  }
  const Run& run = runs.front();
  // It would pass for a baseline of the whole run.
  if (is_incomplete(run)) {
    fmt::print(stderr, "note: {} was not written, as the run is incomplete\n",
               one_line(*options.failures));
    return std::nullopt;
  }
  const auto earlier = would_replace(*options.failures) ? options.failures : options.baseline;
  if (!earlier) return runner::write_failures(run.outcomes);
  try {
    return runner::update_baseline(*earlier, run.outcomes, baseline);
  } catch (const InputError& error) {
    throw InputError(fmt::format("--failures replaces nothing but a baseline: {}", error.what()));
  }
}

// All or none, as far as that can be.
void write_files(std::span<const Run> runs, const std::optional<std::string>& failures,
                 const ReportOptions& options) {
  std::list<OutputFile> files;
  const auto add = [&](const std::string& path, const auto& write) {
    write(runs, files.emplace_back(path));
    files.back().close();
  };
  if (options.html) add(*options.html, report::write_html);
  if (options.junit) add(*options.junit, report::write_junit);
  if (failures) add(*options.failures, [&](auto, OutputFile& file) { file.write(*failures); });
  for (OutputFile& file : files) file.commit();
}

ExitCode make_report(const ReportOptions& options) {
  FileGuard guard;
  guard_outputs(guard, options);
  std::vector<Run> runs = runner::read_and_merge(options.folders, guard, options.failures);
  runner::Baseline baseline;
  if (options.baseline) {
    baseline = runner::read_baseline(*options.baseline);
    for (Run& run : runs) {
      run.header.options.baseline = options.baseline;
      for (runner::Outcome& outcome : run.outcomes) runner::apply_baseline(baseline, outcome);
    }
  }
  // The files come first, since a reader of standard output may leave early, as `head` does.
  write_files(runs, failures_of(runs, baseline, options), options);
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
                   &options->folders, true},
                  {"--html", "FILE", "Write one self-contained page", &options->html},
                  {"--junit", "FILE", "Write JUnit XML", &options->junit},
                  {"--failures", "FILE",
                   "Write the failures as a baseline, or bring one up to date", &options->failures},
                  {"--baseline", "FILE", "Judge by this baseline instead of the run's own",
                   &options->baseline},
                  {"--verbose", "", "Explain every failure and skip, and cut no list short",
                   &options->verbose}},
      .run = [options] { return make_report(*options); }};
}

}  // namespace tilecheck::cli
