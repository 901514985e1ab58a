#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

#include "cli/command.h"

// Runs a command in a second copy of the program, so that a crash or a hang on a user's shader ends
// in a message and the right exit code.
namespace tilecheck::cli {

enum class Stage : std::uint8_t {
  Reading,    // A crash or a hang is put down to bad input.
  Compiling,  // Neither is: the command could not run.
  Running,    // Either is a failure.
};

// Says what the worker does from now on, as in "reading a.dxil", and restarts the clock.
using EnterStage = std::function<void(Stage, std::string_view activity)>;

struct Supervision {
  double timeout_seconds = 300;
  bool is_worker = false;
  bool in_process = false;
};

// --timeout, --in-process, and the hidden flag that marks the worker.
void add_supervision_options(Command& command, Supervision& supervision);

ExitCode supervise(const Supervision& supervision,
                   const std::function<ExitCode(const EnterStage&)>& work);

}  // namespace tilecheck::cli
