#pragma once

#include <string>

#include "cli/command.h"

namespace tilecheck::cli {

// Throws InputError, with the nearest names, if there is no such command.
Command find_command(const std::string& name);

std::string program_help();
std::string command_help(const Command& command);

}  // namespace tilecheck::cli
