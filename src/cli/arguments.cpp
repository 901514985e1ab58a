#include "cli/arguments.h"

#include <fmt/core.h>
#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include <algorithm>

#include "support/choices.h"
#include "support/error.h"

namespace tilecheck::cli {
namespace {

bool takes_many(const Option& option) {
  return std::holds_alternative<std::vector<std::string>*>(option.target);
}

void refuse_unknown_options(const Command& command, std::span<const std::string> left_over) {
  std::vector<std::string> names = {"--help"};
  for (const Option& option : command.options) {
    if (!is_positional(option) && !option.help.empty()) names.push_back(option.name);
  }
  for (const std::string& word : left_over) {
    if (word.size() < 2 || !word.starts_with('-')) continue;
    throw InputError(unknown_choice("option", word.substr(0, word.find('=')), names));
  }
}

void store_positionals(const Command& command, std::span<const std::string> words) {
  for (const Option& option : command.options) {
    if (!is_positional(option)) continue;
    if (words.empty() && option.required) {
      throw InputError(fmt::format("{} needs {}; see 'tilecheck {} --help'", command.name,
                                   option.name, command.name));
    }
    const std::size_t count = std::min(words.size(), takes_many(option) ? words.size() : 1);
    for (const std::string& word : words.first(count)) store(option, word);
    words = words.subspan(count);
  }
  if (!words.empty()) {
    throw InputError(fmt::format("unexpected argument '{}'; see 'tilecheck {} --help'",
                                 words.front(), command.name));
  }
}

}  // namespace

Request parse_arguments(const Command& command, std::span<const std::string> arguments) {
  CLI::App parser;
  parser.allow_extras()->allow_windows_style_options(false);
  std::vector<std::pair<const Option*, const CLI::Option*>> named;
  for (const Option& option : command.options) {
    if (is_positional(option)) continue;
    CLI::Option* parsed = std::holds_alternative<bool*>(option.target)
                              ? parser.add_flag(option.name)->disable_flag_override()
                              : parser.add_option(option.name)->type_name(option.value);
    parsed->required(option.required)->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
    named.emplace_back(&option, parsed);
  }

  const auto dashes = std::find(arguments.begin(), arguments.end(), "--");
  std::vector<std::string> reversed(std::make_reverse_iterator(dashes), arguments.rend());
  try {
    parser.parse(reversed);
  } catch (const CLI::CallForHelp&) {
    return Request::Help;
  } catch (const CLI::ParseError& error) {
    throw InputError(error.what());
  }

  std::vector<std::string> positionals = parser.remaining();
  refuse_unknown_options(command, positionals);
  // The last of a repeated option wins, so that a script can override its own defaults.
  for (const auto& [option, parsed] : named) {
    for (const std::string& value : parsed->results()) store(*option, value);
  }
  if (dashes != arguments.end()) positionals.insert(positionals.end(), dashes + 1, arguments.end());
  store_positionals(command, positionals);
  return Request::Run;
}

}  // namespace tilecheck::cli
