#include "report/files.h"

#include <fmt/core.h>

#include <filesystem>
#include <list>

#include "report/html.h"
#include "report/junit.h"
#include "report/text.h"
#include "runner/lists.h"
#include "runner/merge.h"
#include "support/error.h"
#include "support/output.h"

namespace tilecheck::report {
namespace {

using runner::Run;

void guard_outputs(FileGuard& guard, const Files& files) {
  std::error_code missing;
  const bool updates_baseline =
      files.baseline && files.failures &&
      std::filesystem::equivalent(*files.baseline, *files.failures, missing);
  if (files.baseline && !updates_baseline) guard.reads(*files.baseline, "the baseline");
  if (files.html) guard.writes(*files.html, "--html");
  if (files.junit) guard.writes(*files.junit, "--junit");
  if (files.failures) guard.writes(*files.failures, "--failures");
}

// None if no file is to be written.
std::optional<std::string> failures_of(std::span<const Run> runs, const runner::Baseline& baseline,
                                       const Files& files, const Note& note) {
  if (!files.failures) return std::nullopt;
  if (runs.size() > 1) {
    throw InputError(
        fmt::format("--failures needs one run, but these folders hold {}", runs.size()));
  }
  const Run& run = runs.front();
  // It would pass for a baseline of the whole run.
  if (!incompleteness(run).empty()) {
    note(*files.failures + " was not written, as the run is incomplete");
    return std::nullopt;
  }
  const auto earlier = would_replace(*files.failures) ? files.failures : files.baseline;
  if (!earlier) return runner::write_failures(run.outcomes);
  try {
    return runner::update_baseline(*earlier, run.outcomes, baseline);
  } catch (const InputError& error) {
    throw InputError(fmt::format("--failures replaces nothing but a baseline: {}", error.what()));
  }
}

// All or none, as far as that can be.
void write_files(std::span<const Run> runs, const std::optional<std::string>& failures,
                 const Files& files) {
  std::list<OutputFile> outputs;
  const auto add = [&](const std::string& path, const auto& write) {
    write(runs, outputs.emplace_back(path));
    outputs.back().close();
  };
  if (files.html) add(*files.html, write_html);
  if (files.junit) add(*files.junit, write_junit);
  if (failures) add(*files.failures, [&](auto, OutputFile& file) { file.write(*failures); });
  for (OutputFile& file : outputs) file.commit();
}

}  // namespace

std::vector<Run> read_and_write(const Files& files, const Note& note) {
  FileGuard guard;
  guard_outputs(guard, files);
  std::vector<Run> runs = runner::read_and_merge(files.folders, guard, files.failures);
  runner::Baseline baseline;
  if (files.baseline) {
    baseline = runner::read_baseline(*files.baseline);
    for (Run& run : runs) {
      run.header.options.baseline = files.baseline;
      for (runner::Outcome& outcome : run.outcomes) runner::apply_baseline(baseline, outcome);
    }
  }
  write_files(runs, failures_of(runs, baseline, files, note), files);
  return runs;
}

}  // namespace tilecheck::report
