#include "runner/options.h"

#include <algorithm>
#include <array>
#include <cctype>

#include "support/choices.h"
#include "support/error.h"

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

void add(std::vector<std::string>& words, const char* option,
         const std::optional<std::string>& value) {
  if (value) words.insert(words.end(), {option, *value});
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

std::vector<std::string> device_arguments(const devices::DeviceOptions& options) {
  std::vector<std::string> words = {"--device", options.name};
  add(words, "--fault", options.fault);
  if (options.through_dxc) add(words, "--compiler", "dxc");
  add(words, "--dxc", options.dxc);
  add(words, "--assume-caps", options.assumed_caps);
  if (options.validate) words.emplace_back("--validate");
  if (options.check) words.emplace_back("--check");
  add(words, "--agility-sdk", options.d3d12.agility_sdk);
  add(words, "--warp", options.d3d12.warp_library);
  add(words, "--caps-revision", options.d3d12.caps_revision);
  if (options.d3d12.skip_dialect_check) words.emplace_back("--skip-dialect-check");
  return words;
}

std::vector<std::string> result_arguments(const RunOptions& options) {
  std::vector<std::string> words = device_arguments(options.device);
  add(words, "--seed", std::to_string(options.cases.seed));
  if (options.cases.wave_size) add(words, "--wave", std::to_string(*options.cases.wave_size));
  if (options.repeat > 1) add(words, "--repeat", std::to_string(options.repeat));
  return words;
}

std::string quote_command(const std::vector<std::string>& words) {
  std::string line;
  for (const std::string& word : words) line += (line.empty() ? "" : " ") + quote(word);
  return line;
}

std::string rerun_command(std::string_view program, std::string_view case_name,
                          const RunOptions& options) {
  std::vector<std::string> words = result_arguments(options);
  words.insert(words.begin(), {std::string(program), "run", std::string(case_name)});
  return quote_command(words);
}

}  // namespace tilecheck::runner
