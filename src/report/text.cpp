#include "report/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <sstream>

#include "cases/framework/test_job.h"

namespace tilecheck::report {
namespace {

using cases::Status;
using runner::BaselineVerdict;
using runner::Outcome;
using runner::Run;

constexpr std::size_t kOutputLinesShown = 10;
constexpr std::size_t kInputLinesShown = 12;
constexpr std::size_t kInputValuesShown = 64;

std::string joined_numbers(std::span<const std::uint32_t> numbers) {
  std::vector<std::string> words;
  for (const std::uint32_t number : numbers) words.push_back(std::to_string(number));
  return joined(words, ", ");
}

std::string_view label(const Outcome& outcome) {
  if (runner::baseline_verdict(outcome) == BaselineVerdict::KnownFailure) return "known";
  switch (outcome.result.status) {
    case Status::Fail: return "FAIL";
    case Status::Crash: return "CRASH";
    case Status::Timeout: return "TIMEOUT";
    default: return runner::name(outcome.result.status);
  }
}

std::string explain_inputs(const oracle::Mismatch& mismatch, Length length) {
  if (mismatch.inputs.empty() || mismatch.first.empty()) return "";
  const auto shown = [&](std::size_t count, std::size_t most) {
    return length == Length::Whole ? count : std::min(count, most);
  };
  std::string text = fmt::format("  Inputs of {}:\n", mismatch.first.front().place);
  const std::size_t lines = shown(mismatch.inputs.size(), kInputLinesShown);
  bool is_whole = lines == mismatch.inputs.size();
  for (const auto& [place, values] : std::span(mismatch.inputs).first(lines)) {
    const std::size_t count = shown(values.size(), kInputValuesShown);
    text += fmt::format("    {}: {}{}\n", place, joined(std::span(values).first(count), ", "),
                        count < values.size() ? ", ..." : "");
    is_whole = is_whole && count == values.size();
  }
  return text + (is_whole ? "" : "    ... `export` and `report --verbose` give the rest\n");
}

std::string explain_output(const std::string& output) {
  const std::vector<std::string> lines = lines_of(output);
  std::string text = lines.empty() ? "" : "  The driver's last output:\n";
  for (const std::string& line : std::span(lines).last(std::min(kOutputLinesShown, lines.size()))) {
    text += fmt::format("    | {}\n", line);
  }
  return text;
}

}  // namespace

std::string counted(std::size_t count, std::string_view noun, std::string_view plural) {
  if (count != 1 && !plural.empty()) return fmt::format("{} {}", count, plural);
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

std::vector<std::string> lines_of(const std::string& text) {
  std::vector<std::string> lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) {
    if (line.ends_with('\r')) line.pop_back();
    lines.push_back(std::move(line));
  }
  return lines;
}

std::string unwrapped(std::string text) {
  std::replace(text.begin(), text.end(), '\n', ' ');
  return text;
}

std::string describe_device(const runner::Header& header) {
  const auto& [name, description, driver, details] = header.device;
  std::string text = fmt::format("{}: {}", name, description);
  if (!driver.empty()) text += fmt::format(" ({})", driver);
  if (const auto& fault = header.options.device.fault) text += ", with the fault " + *fault;
  return unwrapped(text);
}

std::string describe_scope(const Run& run) {
  const runner::RunOptions& options = run.header.options;
  std::string text = fmt::format("{} at the {} level", counted(run.header.case_count, "case"),
                                 runner::name(options.selection.level));
  const auto [index, count] = options.selection.shard;
  if (run.shards_merged > 1) {
    text += fmt::format(", {} of {} shards", run.shards_merged, count);
  } else if (count > 1) {
    text += fmt::format(", shard {}/{}", index, count);
  }
  if (options.cases.wave_size) text += fmt::format(", wave size {}", *options.cases.wave_size);
  if (options.repeat > 1) text += fmt::format(", {} times each", options.repeat);
  return text + fmt::format(", seed {}", options.cases.seed);
}

std::string introduce(const Run& run) {
  return fmt::format("Device {}\n{}\n\n", describe_device(run.header), describe_scope(run));
}

std::optional<std::string> caveat(const runner::Header& header) {
  const std::optional<std::string>& assumed = header.options.device.assumed_caps;
  if (!assumed) return std::nullopt;
  return fmt::format("This is not a conformance result: the capabilities of {} were assumed.",
                     *assumed);
}

std::vector<std::string> incompleteness(const Run& run) {
  std::vector<std::string> lines = run.gaps;
  if (runner::unfinished(run)) {
    lines.push_back(fmt::format("The run is unfinished: {} of {} did not run.",
                                run.header.case_count - run.outcomes.size(),
                                counted(run.header.case_count, "case")));
  }
  return lines;
}

// Queries and plain shaders alone are a success only if nothing else was asked for.
std::optional<std::string> nothing_tested(const Run& run) {
  bool skipped = false;
  bool skipped_linalg = false;
  bool ran = false;
  for (const Outcome& outcome : run.outcomes) {
    const bool linalg = cases::runs_linalg(outcome.parameters);
    if (outcome.result.status == Status::Skip && outcome.result.stage != Stage::Compiled) {
      skipped = true;
      skipped_linalg = skipped_linalg || linalg;
    } else if (linalg) {
      return std::nullopt;
    } else {
      ran = true;
    }
  }
  if (!skipped || (ran && !skipped_linalg)) return std::nullopt;
  return fmt::format("every case {}was skipped, so nothing was tested",
                     ran ? "with a LinAlg operation " : "");
}

std::optional<std::string> baseline_note(const Outcome& outcome) {
  const BaselineVerdict verdict = runner::baseline_verdict(outcome);
  if (!outcome.expected || verdict == BaselineVerdict::Fine) return std::nullopt;
  const std::string note =
      verdict == BaselineVerdict::KnownFailure
          ? "a known failure"
          : fmt::format("the baseline expects {}", runner::name(*outcome.expected));
  return outcome.cause.empty() ? note : fmt::format("{}: {}", note, unwrapped(outcome.cause));
}

std::string failed_wave_sizes(const cases::Result& result) {
  if (result.failed_wave_sizes.empty()) return "";
  std::string text = "failed at " + joined_numbers(result.failed_wave_sizes);
  std::vector<std::uint32_t> passed = result.wave_sizes;
  for (const std::uint32_t size : result.failed_wave_sizes) std::erase(passed, size);
  return passed.empty() ? text : fmt::format("{}; passed at {}", text, joined_numbers(passed));
}

std::vector<std::string> describe_figures(const oracle::Figures& figures, std::string_view actual,
                                          std::string_view expected) {
  std::vector<std::string> lines = {fmt::format(
      "  largest error {:.3g}, RMS error {:.3g}; NaNs: {} {}, {} {}", figures.largest_error,
      figures.rms_error, figures.expected.nans, expected, figures.actual.nans, actual)};
  if (figures.actual.infinities + figures.expected.infinities != 0) {
    lines.back() += fmt::format("; infinities: {} {}, {} {}", figures.expected.infinities, expected,
                                figures.actual.infinities, actual);
  }
  if (const auto& worst = figures.worst) {
    lines.push_back(fmt::format("  worst is {}: {} {}, {} {}", worst->place, worst->expected,
                                expected, worst->actual, actual));
  }
  return lines;
}

std::string explain_mismatch(const oracle::Mismatch& mismatch, Length length) {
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
  // One wrong element is its own largest error.
  if (mismatch.figures && mismatch.wrong > 1) {
    for (const std::string& line : describe_figures(*mismatch.figures, "found", "expected")) {
      text += "  " + line + "\n";
    }
  }
  return text + explain_inputs(mismatch, length) + fmt::format("  Rule: {}\n", mismatch.rule);
}

std::string headline(const Outcome& outcome) {
  const cases::Result& result = outcome.result;
  std::string text = fmt::format("{} {}", label(outcome), result.name);
  if (!result.reason.empty()) text += ": " + result.reason;
  if (result.status == Status::Pass && !result.emulated.empty()) {
    text += fmt::format(" (emulated: {})", joined(result.emulated, ", "));
  }
  if (const auto note = baseline_note(outcome)) text += fmt::format(" ({})", *note);
  return unwrapped(text) + '\n';
}

std::string explain_failure(const Outcome& outcome, std::string_view program,
                            const runner::RunOptions& options, Length length) {
  const cases::Result& result = outcome.result;
  const auto fact = [](std::string_view title, const std::string& value) {
    return value.empty() ? "" : fmt::format("  {}: {}\n", title, value);
  };
  std::string text =
      fact("Purpose", outcome.purpose) + fact("Wave sizes", failed_wave_sizes(result));
  if (result.evidence) {
    for (const auto& mismatch : result.evidence->mismatches)
      text += explain_mismatch(mismatch, length);
  }
  return text + fact("Emulated", joined(result.emulated, ", ")) +
         fact("Same output as the fault", joined(result.matches, " or ")) +
         explain_output(outcome.output) +
         fact("Run it again", runner::rerun_command(program, result.name, options, result.status));
}

}  // namespace tilecheck::report
