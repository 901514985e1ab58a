#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "caps/capabilities.h"
#include "runner/message.h"
#include "runner/options.h"
#include "runner/outcome.h"
#include "support/child.h"
#include "support/error.h"

namespace tilecheck::runner {

class Service;

// The device crashed, hung, was lost or gave an error in place of an answer.
class NoAnswer : public Unavailable {
 public:
  NoAnswer(cases::Status status, const std::string& cause, const std::string& output)
      : Unavailable(output.empty() ? cause : cause + "; its last output was:\n" + output),
        status_(status),
        cause_(cause),
        output_(output) {}

  cases::Status status() const { return status_; }
  const std::string& cause() const { return cause_; }
  const std::string& output() const { return output_; }

 private:
  cases::Status status_;
  std::string cause_;
  std::string output_;
};

// The run was told to stop while a worker was busy.
class Stopped : public std::exception {};

// A device in a process of its own, or with --in-process in this one. The process starts on first
// use, and again after it has died, and must stay on one thread. Any method throws InputError or
// Unavailable if the device cannot be opened. All but `run` throw NoAnswer.
class Worker {
 public:
  explicit Worker(RunOptions options, const std::atomic<bool>* stop = nullptr);
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker();

  // This one opens no device.
  std::vector<job::DeviceInfo> drivers();

  job::DeviceInfo info();
  std::vector<caps::Configuration> advertised();
  std::string capabilities_as_text();
  std::string capabilities_as_json();
  std::string capabilities_as_profile();

  // Before `show` and `run`. The cases are then those of cases::catalogue(advertised).
  void use_catalogue(std::span<const caps::Configuration> advertised);
  std::string show(const std::string& name);
  Outcome run(const std::string& name);

 private:
  using Seconds = std::chrono::duration<double>;

  void spawn();
  void start();
  void discard();
  Seconds patience() const;
  Message ask(const Message& request);
  Message call(const Message& request, Seconds limit);
  std::optional<Message> take_reply();
  Message receive(Seconds limit);
  void collect_output();
  [[noreturn]] void give_up(cases::Status status, const std::string& cause);

  RunOptions options_;
  const std::atomic<bool>* stop_;
  std::optional<std::string> packed_advertised_;
  std::optional<job::DeviceInfo> info_;  // While the device is open.
  std::unique_ptr<Service> service_;
  std::unique_ptr<Child> child_;
  ChildOutput received_;
  std::string last_output_;
  // The job::Activity that the worker announced last, in answering the last request.
  Stage stage_ = Stage::None;
  std::string clause_;
};

// A device's cases.
struct Catalogue {
  std::vector<caps::Configuration> advertised;
  std::vector<cases::Case> cases;
  // Why there are no `advertised.` cases, if the device would not give its configurations.
  std::optional<std::string> trouble;
};

// Given patterns, it may lack the families that none of them can match.
Catalogue load_catalogue(Worker& worker, std::span<const std::string> patterns = {});

}  // namespace tilecheck::runner
