#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "support/child.h"
#include "support/error.h"
#include "worker/protocol.h"
#include "worker/stage.h"

namespace tilecheck::worker {

using Seconds = std::chrono::duration<double>;

// How a worker failed to answer.
enum class Mishap : std::uint8_t {
  Crash,
  Timeout,
  Lost,     // Its handler said so.
  Garbled,  // What it sent was no reply.
  Error,    // Its handler threw what it should not.
};

// what() says all that the members do.
class NoAnswer : public Unavailable {
 public:
  struct Account {
    Mishap mishap = Mishap::Crash;
    Activity activity;  // What the worker announced last.
    std::string
        cause;  // "the worker ended with signal 11 (SIGSEGV) while the driver ran the shader"
    std::string output;       // The last that it printed, if that was kept.
    bool was_killed = false;  // From outside, which is what a system does when memory runs out.
  };

  explicit NoAnswer(Account account);
  const Account& account() const { return *account_; }

 private:
  std::shared_ptr<const Account> account_;
};

// Launch::should_stop said so while a worker was busy.
class Stopped : public std::exception {};

// What becomes of a worker's standard output and standard error.
enum class Printing : std::uint8_t {
  Keep,
  KeepAndLog,  // Both also go to standard error.
  Log,
  PassOn,  // Each to ours.
};

struct Launch {
  std::vector<std::string> arguments;  // That make this program serve.
  // If set, there is no process and so no time limit: it makes a handler to call here.
  std::function<Handler()> in_process;
  Printing printing = Printing::Keep;
  std::function<bool()> should_stop;
};

struct Patience {
  Seconds limit{};
  // The clock then starts again with each stage, and as `limit` is meant for the device, it does
  // not cut the other stages short.
  bool for_each_stage = false;
};

enum class Culprit : std::uint8_t {
  Input,
  Device,   // Or the shader that it ran.
  Machine,  // Or tilecheck itself, or DXC: the command could not run.
};

struct Blame {
  Culprit culprit = Culprit::Machine;
  std::string text;
};

// For a command that works on a user's files.
Blame blame(const NoAnswer::Account& account);

// Starts a worker at the first request, and again after one has failed. It must stay on one thread.
class Supervisor {
 public:
  explicit Supervisor(Launch launch);
  Supervisor(const Supervisor&) = delete;
  Supervisor& operator=(const Supervisor&) = delete;
  ~Supervisor();

  // Throws the handler's InputError or Unavailable, after which the worker goes on, or else
  // NoAnswer or Stopped.
  Message call(Message request, Patience patience, const Interim& interim = {});

  bool is_running() const { return child_ || handler_; }
  void discard();
  // The last that the worker printed during the last call, if that is kept.
  const std::string& output() const { return output_; }

 private:
  using Clock = std::chrono::steady_clock;

  void start();
  Message receive(Patience patience, const Interim& interim);
  std::optional<Message> take_reply(const Interim& interim);
  void take_output(bool to_the_end);
  [[noreturn]] void give_up(Mishap mishap, const std::string& cause, bool was_killed = false);

  Launch launch_;
  Handler handler_;
  std::unique_ptr<Child> child_;
  ChildOutput received_;
  std::string output_;
  Activity activity_;
  Clock::time_point stage_begun_;
};

}  // namespace tilecheck::worker
