#include "report/summary.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "report/groups.h"
#include "report/text.h"

namespace tilecheck::report {
namespace {

using runner::Outcome;
using runner::Run;

// The entries below their title; nothing at all if there are none.
std::string section(std::string_view title, std::span<const std::string> entries, Length length) {
  if (entries.empty()) return "";
  const std::size_t shown =
      length == Length::Whole ? entries.size() : std::min(kEntriesShown, entries.size());
  std::string text = fmt::format("{}:\n", title);
  for (const std::string& entry : entries.first(shown)) text += fmt::format("  {}\n", entry);
  if (shown == entries.size()) return text;
  return text + fmt::format("  and {} more, which 'report --verbose' lists for a run with --out\n",
                            entries.size() - shown);
}

std::vector<std::string> entries_of(const std::vector<CaseGroup>& groups) {
  std::vector<std::string> entries;
  entries.reserve(groups.size());
  for (const auto& [title, subtitle, cases, explanation] : groups) {
    entries.push_back(fmt::format("{}: {}",
                                  cases.size() == 1 ? cases.front() : counted(cases.size(), "case"),
                                  unwrapped(title)));
  }
  return entries;
}

std::string summarise_emulation(const Run& run, Length length) {
  std::map<std::string, std::size_t> cases_by_operation;
  for (const Outcome& outcome : run.outcomes) {
    for (const std::string& operation : outcome.result.emulated) ++cases_by_operation[operation];
  }
  std::vector<std::string> entries;
  entries.reserve(cases_by_operation.size());
  for (const auto& [operation, count] : cases_by_operation) {
    entries.push_back(fmt::format("{}: {}", counted(count, "case"), operation));
  }
  return section("Emulated with other operations, so not the driver's own", entries, length);
}

std::string summarise_inexact_sums(const Run& run, Length length) {
  std::map<std::string, std::size_t> cases_by_profile;
  for (const Outcome& outcome : run.outcomes) {
    if (outcome.result.inexact) ++cases_by_profile[outcome.result.adds_like];
  }
  std::vector<std::string> entries;
  entries.reserve(cases_by_profile.size());
  for (const auto& [profile, count] : cases_by_profile) {
    entries.push_back(fmt::format(
        "{}: {}", counted(count, "case"),
        profile.empty() ? "no built-in profile adds that way; try 'caps --json --measure'"
                        : fmt::format("the device adds as cpu:{} does, bit for bit", profile)));
  }
  return section("Legal, but inexact where no rounding was needed", entries, length);
}

std::string summarise_advertised(const Run& run, Length length) {
  if (run.header.options.cases.compile_only) {
    const auto compiled = std::ranges::count_if(run.outcomes, [](const Outcome& outcome) {
      return outcome.result.stage == Stage::Compiled;
    });
    return fmt::format("{} compiled, and none executed.\n", counted(compiled, "case"));
  }
  if (run.advertised.empty()) return "";
  const std::vector<std::string> left = runner::not_executed(run);
  const std::string count = fmt::format("{} of {} executed", run.advertised.size() - left.size(),
                                        counted(run.advertised.size(), "advertised configuration"));
  // Someone who ran only a part does not expect the rest to be covered.
  const runner::Selection& selection = run.header.options.selection;
  const bool part = !selection.patterns.empty() || run.shards_merged < selection.shard.count ||
                    run.header.options.cases.wave_size || runner::unfinished(run);
  if (left.empty() || (part && length == Length::Short)) return count + ".\n";
  return section(count + ". Not executed", left, length);
}

std::string summarise_diagnoses(const Run& run, Length length) {
  std::vector<std::string> entries;
  for (const auto& [title, subtitle, cases, explanation] : failures_by_diagnosis(run)) {
    std::string entry = fmt::format("{}. {}\n", counted(cases.size(), "failure"), title);
    for (const std::string& line : lines_of(explanation)) entry += fmt::format("    {}\n", line);
    if (cases.size() > 1 && !subtitle.empty())
      entry += fmt::format("    In common: {}\n", subtitle);
    entries.push_back(
        fmt::format("{}    {}{}", entry, cases.size() > 1 ? "For example: " : "", cases.front()));
  }
  return section("Diagnosis", entries, length);
}

std::string summarise_baseline(const Run& run, const runner::Tally& tally, Length length) {
  if (!run.header.options.baseline) return "";
  std::vector<std::string> unexpected;
  for (const Outcome& outcome : run.outcomes) {
    if (!runner::fails_the_run(runner::baseline_verdict(outcome))) continue;
    unexpected.push_back(
        fmt::format("{}: {}, but {}", outcome.result.name, runner::name(outcome.result.status),
                    baseline_note(outcome).value_or("the baseline does not list it")));
  }
  return section("Known failures", entries_of(known_failures_by_cause(run)), length) +
         section("Unexpected results", unexpected, length) +
         fmt::format("Against the baseline: {}, {}.\n",
                     counted(tally.known_failures, "known failure"),
                     counted(tally.unexpected, "unexpected result"));
}

}  // namespace

std::string summarise_skips(const Run& run, Length length) {
  return section("Skipped", entries_of(skips_by_reason(run)), length);
}

std::string summarise(const Run& run, Length length) {
  const runner::Tally tally = runner::tally(run.outcomes);
  std::string text = summarise_emulation(run, length) + summarise_inexact_sums(run, length) +
                     summarise_advertised(run, length) + summarise_diagnoses(run, length) +
                     summarise_baseline(run, tally, length);
  if (const auto warning = caveat(run.header)) text += *warning + '\n';
  for (const std::string& line : incompleteness(run)) text += line + '\n';
  return text + runner::describe(tally) + '\n';
}

}  // namespace tilecheck::report
