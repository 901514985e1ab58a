#pragma once

#include <array>

#include "cli/command.h"

// Every command. Each is defined in the file of its name.
namespace tilecheck::cli {

Command exec_command();
Command help_command();

// In the order that help shows them.
inline constexpr std::array kCommands = {
#if defined(TILECHECK_HAS_PIPELINE) && defined(TILECHECK_HAS_DXIL)
    exec_command,
#endif
    help_command,
};

}  // namespace tilecheck::cli
