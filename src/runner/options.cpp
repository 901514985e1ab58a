#include "runner/options.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <iterator>

#include "devices/options.h"
#include "support/choices.h"
#include "support/error.h"
#include "worker/options.h"

namespace tilecheck::runner {
namespace {

#ifdef _WIN32
constexpr std::string_view kPlainPunctuation = "_-.:/\\+";
constexpr char kQuote = '"';
constexpr std::string_view kQuotedQuote = "\"\"";
#else
constexpr std::string_view kPlainPunctuation = "_-.:/,+@";
constexpr char kQuote = '\'';
constexpr std::string_view kQuotedQuote = "'\\''";
#endif

std::string quote(const std::string& word) {
  const auto is_plain = [](char letter) {
    return std::isalnum(static_cast<unsigned char>(letter)) != 0 ||
           kPlainPunctuation.find(letter) != std::string_view::npos;
  };
  if (!word.empty() && std::all_of(word.begin(), word.end(), is_plain)) return word;
  std::string quoted(1, kQuote);
  for (const char& letter : word) {
    quoted += letter == kQuote ? kQuotedQuote : std::string_view(&letter, 1);
  }
  return quoted + kQuote;
}

Shard parse_shard(const std::string& text) {
  const std::size_t slash = text.find('/');
  if (slash == std::string::npos) {
    throw InputError(fmt::format("'{}' is not I/N, such as 1/4", text));
  }
  const auto count = parse_whole_number(text.substr(slash + 1), 1, Shard::kMost);
  const auto index = parse_whole_number(text.substr(0, slash), 1, count);
  return {static_cast<unsigned>(index), static_cast<unsigned>(count)};
}

}  // namespace

std::string_view name(cases::Level level) {
  return level == cases::Level::Quick ? "quick" : "full";
}

cases::Level parse_level(std::string_view text) {
  const std::array<std::string, 2> names = {"quick", "full"};
  if (text == names[0]) return cases::Level::Quick;
  if (text == names[1]) return cases::Level::Full;
  throw InputError(unknown_choice("level", text, names));
}

Options options_of(Selection& selection) {
  return {
      {"GLOB", "", "A case, a family such as seed.matvec, or a pattern with * and ?",
       &selection.patterns},
      {"--level", "quick|full", "How thorough to be (default: quick)",
       [&](const std::string& text) { selection.level = parse_level(text); }},
      {"--shard", "I/N", "Take part I of N, counting from 1",
       [&](const std::string& text) { selection.shard = parse_shard(text); }},
  };
}

Options options_of(cases::CaseOptions& options) {
  return {
      decides_results("seed",
                      {"--seed", "N", "Choose the cases' data (default: 1)", &options.seed}),
      devices::wave_option(options.wave_size,
                           "Use this wave size only (default: each that the device has)"),
  };
}

Option compile_only_option(cases::CaseOptions& options) {
  return decides_results(
      "compiling only",
      {"--compile-only", "", "Have the driver compile each shader, and run none: no case can pass",
       &options.compile_only});
}

Options options_of(RunOptions& options) {
  constexpr unsigned kMostRepeats = 1000000;
  const Options own = {
      decides_results(
          "repeat count",
          from_one_to(kMostRepeats,
                      {"--repeat", "N", "Run each case N times; it passes only if it always does",
                       &options.repeat})),
      decides_results(
          "shader checks",
          {"--check", "", "Fail a case whose own shader is illegal, as exec --check judges it",
           &options.device.check}),
      compile_only_option(options.cases),
      {"--out", "DIR", "Write the results to a folder, each as it arrives", &options.out},
      {"--resume", "", "Finish the run that --out holds", &options.resume},
      {"--sync", "", "Force every result to disk, for a machine that may hang", &options.sync},
      recorded({"--baseline", "FILE", "Expect the failures that are listed as name,Status",
                &options.baseline}),
      recorded(
          {"--skips", "FILE", "Do not run the cases that match a listed pattern", &options.skips}),
      recorded(worker::timeout_option(options.timeout_seconds, "a case")),
      {"--fail-fast", "", "Stop at the first unexpected result", &options.fail_fast},
      worker::in_process_option(options.in_process),
  };
  Options all = devices::options_of(options.device);
  for (const Options& more : {options_of(options.cases), own}) {
    all.insert(all.end(), more.begin(), more.end());
  }
  return all;
}

std::vector<std::string> result_arguments(RunOptions options) {
  Options all = options_of(options);
  // Once goes without saying.
  if (options.repeat == 1)
    std::erase_if(all, [](const Option& one) { return one.name == "--repeat"; });
  return arguments_of(all, Bearing::SetsUp);
}

std::vector<std::string> timeout_arguments(const RunOptions& options, cases::Status status) {
  if (status != cases::Status::Timeout) return {};
  return {"--timeout", fmt::format("{}", options.timeout_seconds)};
}

std::string quote_command(const std::vector<std::string>& words) {
  std::string line;
  for (const std::string& word : words) line += (line.empty() ? "" : " ") + quote(word);
  return line;
}

std::string rerun_command(std::string_view program, std::string_view case_name,
                          const RunOptions& options, cases::Status status) {
  std::vector<std::string> words = result_arguments(options);
  std::ranges::move(timeout_arguments(options, status), std::back_inserter(words));
  words.insert(words.begin(), {std::string(program), "run", std::string(case_name)});
  return quote_command(words);
}

}  // namespace tilecheck::runner
