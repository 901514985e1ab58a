#include "cli/help.h"

#include <fmt/core.h>

#include <algorithm>
#include <memory>
#include <sstream>

#include "cli/arguments.h"
#include "cli/commands.h"
#include "support/choices.h"
#include "support/error.h"

namespace tilecheck::cli {
namespace {

constexpr std::size_t kWidth = 100;

struct Row {
  std::string term;
  std::string text;
};

std::string section(std::string_view title, const std::vector<Row>& rows) {
  if (rows.empty()) return "";
  std::size_t indent = 0;
  for (const Row& row : rows) indent = std::max(indent, row.term.size() + 3);
  std::string result = fmt::format("\n{}:\n", title);
  for (const Row& row : rows) {
    std::string line = fmt::format("  {:{}}", row.term, indent - 2);
    std::istringstream words(row.text);
    for (std::string word; words >> word;) {
      if (line.size() + 1 + word.size() > kWidth) {
        result += line + '\n';
        line.assign(indent, ' ');
      }
      line += ' ' + word;
    }
    result += line + '\n';
  }
  return result;
}

std::string usage_of(const Option& positional) {
  const bool many = std::holds_alternative<std::vector<std::string>*>(positional.target);
  const std::string name = positional.name + (many ? "..." : "");
  return positional.required ? name : fmt::format("[{}]", name);
}

}  // namespace

Command find_command(const std::string& name) {
  std::vector<std::string> names;
  for (const auto make : kCommands) {
    Command command = make();
    if (command.name == name) return command;
    if (!command.summary.empty()) names.push_back(command.name);
  }
  throw InputError(unknown_choice("command", name, names));
}

std::string program_help() {
  std::vector<Row> commands;
  for (const auto make : kCommands) {
    const Command command = make();
    if (!command.summary.empty()) commands.push_back({command.name, command.summary});
  }
  return "tilecheck tells whether an implementation of HLSL Linear Algebra (Shader Model 6.10) is "
         "right,\nand whether a shader uses it legally.\n\n"
         "Usage: tilecheck COMMAND [ARGUMENTS]\n" +
         section("Commands", commands) +
         section("Options", {{"--help", "Print this page, or after a command its own"},
                             {"--version", "Print the version"}}) +
         section("Exit codes",
                 {{"0", "All is well"},
                  {"1", "A failure or a finding"},
                  {"2", "Bad usage or bad input"},
                  {"3", "Could not run: no such device, an unsupported shader, or all skipped"}});
}

std::string command_help(const Command& command) {
  std::string usage = "tilecheck " + command.name;
  std::vector<Row> positionals;
  std::vector<Row> named;
  for (const Option& option : command.options) {
    if (option.help.empty()) continue;
    if (is_positional(option)) {
      usage += ' ' + usage_of(option);
      positionals.push_back({option.name, option.help});
    } else {
      named.push_back(
          {option.name + (option.value.empty() ? "" : ' ' + option.value), option.help});
    }
  }
  std::string page =
      fmt::format("{}\n\nUsage: {}{}\n", command.summary, usage, named.empty() ? "" : " [OPTIONS]");
  page += section("Arguments", positionals) + section("Options", named);
  if (!command.examples.empty()) page += "\nExamples:\n";
  std::istringstream examples(command.examples);
  for (std::string line; std::getline(examples >> std::ws, line);) page += "  " + line + '\n';
  return page;
}

Command help_command() {
  const auto topic = std::make_shared<std::optional<std::string>>();
  return {.name = "help",
          .summary = "Print the commands, or the options of one",
          .options = {{"COMMAND", "", "The command to explain", topic.get()}},
          .run = [topic] {
            fmt::print("{}", *topic ? command_help(find_command(**topic)) : program_help());
            return ExitCode::Ok;
          }};
}

}  // namespace tilecheck::cli
