#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "devices/open.h"
#include "support/option.h"

// Commands describe themselves as data, so that only one file pays for the parser's header.
namespace tilecheck::cli {

enum class ExitCode : std::uint8_t { Ok = 0, Failure = 1, BadInput = 2, CouldNotRun = 3 };

struct Command {
  std::string name;
  std::string summary;   // Empty hides the command.
  std::string examples;  // One a line.
  Options options;
  // Owns what the options point to. InputError becomes exit code 2, and Unavailable 3.
  std::function<ExitCode()> run;
};

void add_options(Command& command, const Options& options);
void remove_option(Command& command, std::string_view name);

// devices::options_of, with a thread for each core unless --jobs is given.
void add_device_options(Command& command, devices::DeviceOptions& options);
void use_every_core(devices::DeviceOptions& options);

// What this process was started with, after the program's name.
const std::vector<std::string>& own_arguments();
// The program's name as it was typed, so that a printed command works when it is pasted.
const std::string& own_name();

}  // namespace tilecheck::cli
