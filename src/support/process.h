#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

namespace tilecheck {

// How a child process ended.
struct ProcessEnd {
  enum class Kind { Exited, Killed, TimedOut };
  Kind kind = Kind::Exited;
  int code = 0;  // The exit code, or the signal or Windows exception that killed it.

  bool succeeded() const { return kind == Kind::Exited && code == 0; }
  // No fault of a program's own gives SIGKILL. Linux sends it when memory runs out.
  bool was_killed_outright() const { return kind == Kind::Killed && code == 9; }
};

// "exit code 1", "signal 11 (SIGSEGV)".
std::string describe(const ProcessEnd& end);

struct ProcessOutput {
  ProcessEnd end;
  std::string out;
  std::string err;
};

// Runs a program to its end, without a shell. A name without a folder is looked up on the path.
// The child never outlives this process. Throws Unavailable if it cannot be started.
ProcessOutput run_process(const std::vector<std::string>& command,
                          std::optional<std::chrono::milliseconds> timeout = {});

// The file of the running program.
std::string own_executable();

}  // namespace tilecheck
