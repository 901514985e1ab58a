#pragma once

#include <functional>

#include "cli/command.h"
#include "worker/supervisor.h"

// A command that meets a user's shader starts itself again as its worker, with the same arguments
// and a hidden flag. A crash or a hang then ends in a message and the right exit code.
namespace tilecheck::cli {

inline constexpr const char* kWorkerFlag = "--as-worker";

struct Supervision {
  double timeout_seconds = 300;
  bool is_worker = false;
  bool in_process = false;

  worker::Patience patience() const {
    return {worker::Seconds(timeout_seconds), /*for_each_stage=*/true};
  }
};

// --timeout, --in-process, and the hidden flag.
void add_supervision_options(Command& command, Supervision& supervision);

// Of a worker that serves with this handler.
worker::Launch launch_for(const Supervision& supervision, const worker::Handler& handler,
                          worker::Printing printing);

// Does all of a command's work in a worker, which prints for itself.
ExitCode in_worker(const Supervision& supervision, const std::function<ExitCode()>& work);

}  // namespace tilecheck::cli
