#include "report/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <sstream>

namespace tilecheck::report {
namespace {

using cases::Status;
using runner::Outcome;
using runner::Run;

constexpr std::size_t kOutputLinesShown = 10;
constexpr std::size_t kConfigurationsShown = 5;
constexpr std::size_t kDiagnosesShown = 20;
constexpr std::size_t kSurprisesShown = 20;

std::string joined_numbers(std::span<const std::uint32_t> numbers) {
  std::vector<std::string> words;
  for (const std::uint32_t number : numbers) words.push_back(std::to_string(number));
  return joined(words, ", ");
}

// The first few as indented lines, then how many were left out.
std::string listed(std::span<const std::string> lines, std::size_t most) {
  std::string text;
  for (const std::string& line : lines.first(std::min(most, lines.size()))) {
    text += fmt::format("  {}\n", line);
  }
  if (lines.size() > most) text += fmt::format("  and {} more\n", lines.size() - most);
  return text;
}

std::string explain_mismatch(const oracle::Mismatch& mismatch) {
  std::size_t place_width = 0;
  std::size_t expected_width = 0;
  for (const oracle::Difference& difference : mismatch.first) {
    place_width = std::max(place_width, difference.place.size());
    expected_width = std::max(expected_width, difference.expected.size());
  }
  std::string text =
      fmt::format("  {}: {} of {} differ\n", mismatch.buffer, mismatch.wrong, mismatch.total);
  for (const auto& [place, expected, actual] : mismatch.first) {
    text += fmt::format("    {:{}}  expected {:{}}  actual {}\n", place, place_width, expected,
                        expected_width, actual);
  }
  return text + fmt::format("  Rule: {}\n", mismatch.rule);
}

std::string explain_output(const std::string& output) {
  std::vector<std::string> lines;
  std::istringstream stream(output);
  for (std::string line; std::getline(stream, line);) lines.push_back(std::move(line));
  std::string text = lines.empty() ? "" : "  The driver's last output:\n";
  for (const std::string& line : std::span(lines).last(std::min(kOutputLinesShown, lines.size()))) {
    text +=
        fmt::format("    | {}\n", line.ends_with('\r') ? line.substr(0, line.size() - 1) : line);
  }
  return text;
}

std::string summarise_emulation(const Run& run) {
  std::map<std::string, std::size_t> cases_by_operation;
  for (const Outcome& outcome : run.outcomes) {
    for (const std::string& operation : outcome.result.emulated) ++cases_by_operation[operation];
  }
  std::vector<std::string> lines;
  lines.reserve(cases_by_operation.size());
  for (const auto& [operation, count] : cases_by_operation) {
    lines.push_back(fmt::format("{} ({})", operation, counted(count, "case")));
  }
  if (lines.empty()) return "";
  return "Emulated with other operations, so not the driver's own:\n" + listed(lines, lines.size());
}

std::string summarise_advertised(const Run& run) {
  if (run.advertised.empty()) return "";
  const std::vector<std::string> left = runner::not_executed(run);
  std::string text = fmt::format("{} of {} executed", run.advertised.size() - left.size(),
                                 counted(run.advertised.size(), "advertised configuration"));
  // Someone who picked cases by name does not expect the rest to be covered.
  if (left.empty() || !run.header.options.selection.patterns.empty()) return text + ".\n";
  return text + ". Not executed:\n" + listed(left, kConfigurationsShown);
}

std::string summarise_diagnoses(const Run& run) {
  std::vector<std::string> entries;
  for (const auto& [summary, cases, matches] : run.header.diagnoses) {
    std::string entry = fmt::format("{}: {}\n    ", counted(cases.size(), "failure"), summary);
    entry += matches.empty() ? "no planted fault gives the same output"
                             : "same output as the fault " + joined(matches, " or ");
    if (!cases.empty()) entry += "\n    for example " + cases.front();
    entries.push_back(std::move(entry));
  }
  return entries.empty() ? "" : "Diagnosis:\n" + listed(entries, kDiagnosesShown);
}

std::string summarise_baseline(const Run& run, const runner::Tally& tally) {
  if (!run.header.options.baseline) return "";
  std::vector<std::string> lines;
  for (const Outcome& outcome : run.outcomes) {
    if (!runner::fails_the_run(runner::standing(outcome))) continue;
    lines.push_back(fmt::format("{}: {}, but {}", outcome.result.name,
                                runner::name(outcome.result.status),
                                surprise(outcome).value_or("the baseline does not list it")));
  }
  return fmt::format("Against the baseline: {}, {}{}\n",
                     counted(tally.known_failures, "known failure"),
                     counted(lines.size(), "unexpected result"), lines.empty() ? "." : ":") +
         listed(lines, kSurprisesShown);
}

}  // namespace

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string joined(std::span<const std::string> words, std::string_view separator) {
  std::string text;
  for (const std::string& word : words) {
    if (&word != words.data()) text += separator;
    text += word;
  }
  return text;
}

std::string describe_device(const runner::Header& header) {
  const auto& [name, description, driver, details] = header.device;
  std::string text = fmt::format("{}: {}", name, description);
  if (!driver.empty()) text += fmt::format(" ({})", driver);
  if (const auto& fault = header.options.device.fault) text += ", with the fault " + *fault;
  return text;
}

std::optional<std::string> caveat(const runner::Header& header) {
  const std::optional<std::string>& assumed = header.options.device.assumed_caps;
  if (!assumed) return std::nullopt;
  return fmt::format("This is not a conformance result: the capabilities of {} were assumed.",
                     *assumed);
}

std::string explain_failure(const Outcome& outcome, std::string_view program,
                            const runner::RunOptions& options) {
  const cases::Result& result = outcome.result;
  std::string text;
  if (!outcome.purpose.empty()) text += fmt::format("  Purpose: {}\n", outcome.purpose);
  if (!result.failed_wave_sizes.empty()) {
    text += fmt::format("  Wave sizes: failed at {}", joined_numbers(result.failed_wave_sizes));
    if (!result.wave_sizes.empty() && result.wave_sizes != result.failed_wave_sizes) {
      text += " of " + joined_numbers(result.wave_sizes);
    }
    text += '\n';
  }
  if (result.evidence) {
    for (const auto& mismatch : result.evidence->mismatches) text += explain_mismatch(mismatch);
  }
  if (!result.emulated.empty())
    text += fmt::format("  Emulated: {}\n", joined(result.emulated, ", "));
  if (!result.matches.empty()) {
    text += fmt::format("  Same output as the fault {}\n", joined(result.matches, " or "));
  }
  return text + explain_output(outcome.output) +
         fmt::format("  Run it again: {}\n", runner::rerun_command(program, result.name, options));
}

std::optional<std::string> surprise(const Outcome& outcome) {
  if (!outcome.expected || !runner::fails_the_run(runner::standing(outcome))) return std::nullopt;
  return fmt::format("the baseline expects {}", runner::name(*outcome.expected));
}

std::vector<NamedGroup> skips_by_reason(const Run& run) {
  std::map<std::string_view, std::vector<std::string>> by_reason;
  for (const Outcome& outcome : run.outcomes) {
    const cases::Result& result = outcome.result;
    if (result.status == Status::Skip) by_reason[result.reason].push_back(result.name);
  }
  std::vector<NamedGroup> groups;
  groups.reserve(by_reason.size());
  for (auto& [reason, names] : by_reason) groups.push_back({std::string(reason), std::move(names)});
  std::stable_sort(groups.begin(), groups.end(), [](const NamedGroup& a, const NamedGroup& b) {
    return a.cases.size() > b.cases.size();
  });
  return groups;
}

std::string summarise(const Run& run) {
  const runner::Tally tally = runner::tally(run.outcomes);
  std::string text = summarise_emulation(run) + summarise_advertised(run) +
                     summarise_diagnoses(run) + summarise_baseline(run, tally);
  if (const auto warning = caveat(run.header)) text += *warning + '\n';
  if (tally.total() < run.header.case_count) {
    text +=
        fmt::format("The run is unfinished: {} of {} did not run.\n",
                    run.header.case_count - tally.total(), counted(run.header.case_count, "case"));
  }
  return text + runner::describe(tally) + '\n';
}

}  // namespace tilecheck::report
