#pragma once

#include <span>
#include <string>

#include "cli/command.h"

namespace tilecheck::cli {

enum class Request : std::uint8_t { Run, Help };

// Stores the arguments that follow a command's name in its options. Throws InputError.
Request parse_arguments(const Command& command, std::span<const std::string> arguments);

}  // namespace tilecheck::cli
