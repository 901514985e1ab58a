#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

// An option is declared once, as data. The parser, the help page, a worker's command line, the
// command that runs a case again, run.json and the test of whether two runs belong together all
// follow from that declaration.
namespace tilecheck {

// What an option means for a run. Each includes those before it.
enum class Bearing : std::uint8_t {
  None,
  Recorded,        // run.json has it, under its name with _ for -.
  SetsUp,          // It is needed to run a case again.
  DecidesResults,  // Runs that differ in it cannot be resumed from each other, or merged.
};

// A value that is given as one of a few words. `give` has none while the option is not set.
struct Word {
  std::function<void(const std::string&)> take;
  std::function<std::optional<std::string>()> give;
};

struct Option {
  std::string name;   // "--jobs", or "PIPELINE" for a positional argument.
  std::string value;  // How help shows the value: "N". Empty for a flag or a positional argument.
  std::string help;   // Empty hides the option.
  // A vector takes every remaining positional argument, those after `--` too. A function is given
  // the value, and may throw InputError; it cannot be read back, so it can have no bearing.
  std::variant<bool*, unsigned*, std::uint64_t*, double*, std::string*, std::optional<std::string>*,
               std::optional<unsigned>*, std::vector<std::string>*, Word,
               std::function<void(const std::string&)>>
      target;
  bool required = false;
  std::function<void(const std::string&)> check;  // Throws InputError for a value that will not do.
  Bearing bearing = Bearing::None;
  std::string noun;  // As in "it has wave size 8, not 32".
};

using Options = std::vector<Option>;

Option recorded(Option option);
Option sets_up(Option option);
Option decides_results(std::string noun, Option option);

Option from_one_to(std::uint64_t most, Option option);
Option above_zero(Option option);

inline bool is_positional(const Option& option) {
  return !option.name.starts_with('-');
}

// Throws InputError, which starts with the option's name.
void store(const Option& option, const std::string& text);
// As it would be typed: "on" for a flag. None if it is not set.
std::optional<std::string> value_of(const Option& option);
// The words that give these options their values, for those with at least this bearing.
std::vector<std::string> arguments_of(std::span<const Option> options, Bearing least);

// Throws InputError unless the text is a whole number in [least, most].
std::uint64_t parse_whole_number(const std::string& text, std::uint64_t least, std::uint64_t most);

}  // namespace tilecheck
