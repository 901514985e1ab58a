#include "cli/supervise.h"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cstdio>

#include "support/child.h"
#include "support/error.h"
#include "support/printable.h"

namespace tilecheck::cli {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::string_view kWorkerFlag = "--as-worker";
// A message is one letter, then its text and a zero byte. The letter is a stage's number, or:
constexpr char kFinished = 'f';
constexpr char kBadInput = 'b';
constexpr char kCouldNotRun = 'u';

ExitCode work_and_report(const std::function<ExitCode(const EnterStage&)>& work) {
  const ParentChannel parent;
  const auto send = [&](char letter, std::string_view text) {
    std::fflush(stdout);
    parent.send(letter + printable(text) + '\0');
  };
  try {
    const ExitCode code = work([&](Stage stage, std::string_view activity) {
      send(static_cast<char>('0' + static_cast<int>(stage)), activity);
    });
    send(kFinished, std::to_string(static_cast<int>(code)));
  } catch (const InputError& error) {
    send(kBadInput, error.what());
  } catch (const std::bad_alloc&) {
    throw;  // The stage says whose fault that is.
  } catch (const std::exception& error) {
    send(kCouldNotRun, error.what());
  }
  return ExitCode::Ok;
}

// Whole lines only, so that no character is cut in two.
void pass_on(std::string& text, std::FILE* stream, bool to_the_end) {
  const std::size_t size = to_the_end ? text.size() : text.rfind('\n') + 1;
  if (size == 0) return;
  fmt::print(stream, "{}", printable(std::string_view(text).substr(0, size)));
  std::fflush(stream);
  text.erase(0, size);
}

class Supervisor {
 public:
  explicit Supervisor(double timeout_seconds) : timeout_seconds_(timeout_seconds) {}

  ExitCode run() {
    std::vector<std::string> command = own_arguments();
    command.emplace(command.begin() + 1, kWorkerFlag);
    command.insert(command.begin(), own_executable());
    Child worker(command);
    ChildOutput output;
    std::optional<ProcessEnd> end;
    while (!end) {
      end = worker.read(output);
      take_messages(output.channel);
      if (!end && std::chrono::duration<double>(Clock::now() - since_).count() > limit()) {
        end = {.kind = ProcessEnd::Kind::TimedOut};
      }
      const Clock::time_point before = Clock::now();
      pass_on(output.out, stdout, end.has_value());
      pass_on(output.err, stderr, end.has_value());
      since_ += Clock::now() - before;  // A pager is not the worker's fault.
    }
    return conclude(*end);
  }

 private:
  // --timeout is meant for the shader, so a short one does not cut the other stages short.
  double limit() const {
    if (stage_ == Stage::Running) return timeout_seconds_;
    return std::max(timeout_seconds_, stage_ == Stage::Reading ? 20.0 : 600.0);
  }

  void take_messages(std::string& channel) {
    for (std::size_t end = 0; (end = channel.find('\0')) != std::string::npos;) {
      letter_ = channel[0];
      text_ = channel.substr(1, end - 1);
      channel.erase(0, end + 1);
      if (letter_ <= '9') stage_ = static_cast<Stage>(letter_ - '0');
      since_ = Clock::now();
    }
  }

  ExitCode conclude(const ProcessEnd& end) const {
    if (letter_ == kBadInput) throw InputError(text_);
    if (letter_ == kCouldNotRun) throw Unavailable(text_);
    if (letter_ == kFinished) return static_cast<ExitCode>(std::stoi(text_));
    const std::string event = end.kind == ProcessEnd::Kind::TimedOut
                                  ? fmt::format("timed out after {} s while {}", limit(), text_)
                                  : fmt::format("crashed with {} while {}", describe(end), text_);
    if (stage_ == Stage::Reading) throw InputError(event + "; the file is probably corrupt");
    if (stage_ == Stage::Compiling) throw Unavailable(event);
    fmt::print(stderr, "tilecheck: {}{}\n", event,
               end.kind == ProcessEnd::Kind::TimedOut ? "; --timeout sets the limit" : "");
    return ExitCode::Failure;
  }

  double timeout_seconds_;
  Stage stage_ = Stage::Compiling;
  char letter_ = '0';
  std::string text_ = "starting";
  Clock::time_point since_ = Clock::now();
};

}  // namespace

void add_supervision_options(Command& command, Supervision& supervision) {
  command.options.insert(
      command.options.end(),
      {
          {"--timeout", "SECONDS", "Stop a shader that runs for longer (default: 300)",
           &supervision.timeout_seconds},
          {"--in-process", "", "Use no worker process, and no time-out: for a debugger",
           &supervision.in_process},
          {std::string(kWorkerFlag), "", "", &supervision.is_worker},
      });
}

ExitCode supervise(const Supervision& supervision,
                   const std::function<ExitCode(const EnterStage&)>& work) {
  if (supervision.timeout_seconds <= 0) throw InputError("--timeout: it must be more than 0");
  if (supervision.in_process) return work([](Stage, std::string_view) {});
  if (supervision.is_worker) return work_and_report(work);
  return Supervisor(supervision.timeout_seconds).run();
}

}  // namespace tilecheck::cli
