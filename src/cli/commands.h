#pragma once

#include <array>

#include "cli/command.h"

// Every command. Each is defined in the file of its name.
namespace tilecheck::cli {

Command help_command();

// In the order that help shows them.
inline constexpr std::array kCommands = {
    help_command,
};

}  // namespace tilecheck::cli
