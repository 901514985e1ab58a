#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "devices/open.h"

// Commands describe themselves as data, so that only one file pays for the parser's header.
namespace tilecheck::cli {

enum class ExitCode : std::uint8_t { Ok = 0, Failure = 1, BadInput = 2, CouldNotRun = 3 };

struct Option {
  std::string name;   // "--jobs", or "PIPELINE" for a positional argument.
  std::string value;  // How help shows the value: "N". Empty for a flag or a positional argument.
  std::string help;   // Empty hides the option.
  // A vector takes every remaining positional argument, those after `--` too. A function is given
  // the value, and may throw InputError, which gets the option's name put in front.
  std::variant<bool*, unsigned*, std::uint64_t*, double*, std::string*, std::optional<std::string>*,
               std::optional<unsigned>*, std::vector<std::string>*,
               std::function<void(const std::string&)>>
      target;
  bool required = false;
};

struct Command {
  std::string name;
  std::string summary;   // Empty hides the command.
  std::string examples;  // One a line.
  std::vector<Option> options;
  // Owns what the options point to. InputError becomes exit code 2, and Unavailable 3.
  std::function<ExitCode()> run;
};

// --device and all that selects or configures one, with --jobs as its threads.
void add_device_options(Command& command, devices::DeviceOptions& options);

// Reads an option's value. Throws InputError unless it is a whole number in [least, most].
std::uint64_t parse_number(const std::string& text, std::uint64_t least, std::uint64_t most);

// What this process was started with, after the program's name. A command that must survive a
// crash starts itself again with these and a hidden flag.
const std::vector<std::string>& own_arguments();
// The program's name as it was typed, so that a printed command works when it is pasted.
const std::string& own_name();

}  // namespace tilecheck::cli
