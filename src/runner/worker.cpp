#include "runner/worker.h"

#include <fmt/core.h>

#include <algorithm>
#include <thread>

#include "cases/catalogue.h"
#include "runner/formats.h"
#include "runner/interrupt.h"
#include "runner/service.h"
#include "support/printable.h"

namespace tilecheck::runner {
namespace {

using cases::Status;
using Clock = std::chrono::steady_clock;
using namespace std::chrono_literals;

constexpr std::size_t kOutputKept = 4096;
constexpr int kAttemptsToStart = 3;
// A GPU that was lost needs a moment to reset. The pause grows with each attempt.
constexpr auto kPauseBeforeRetry = 500ms;
// --timeout is for cases. A short one must not forbid a driver to load.
constexpr auto kLeastPatience = 20s;
constexpr auto kTimeToLeave = 2s;

}  // namespace

Worker::Worker(RunOptions options, const std::atomic<bool>* stop)
    : options_(std::move(options)), stop_(stop) {}

// An idle worker is left to close its device properly.
Worker::~Worker() {
  if (!child_) return;
  child_->close_channel();
  const Clock::time_point deadline = Clock::now() + kTimeToLeave;
  while (!child_->read(received_) && Clock::now() < deadline) received_ = {};
}

void Worker::spawn() {
  if (options_.in_process) {
    service_ = std::make_unique<Service>(options_.device, options_.cases);
    return;
  }
  std::vector<std::string> command = {own_executable(), "worker", "--jobs",
                                      std::to_string(options_.device.threads)};
  const std::vector<std::string> arguments = result_arguments(options_);
  command.insert(command.end(), arguments.begin(), arguments.end());
  if (options_.device.verbose) command.emplace_back("--verbose");
  child_ = std::make_unique<Child>(command);
}

void Worker::discard() {
  info_.reset();
  service_.reset();
  child_.reset();
  received_ = {};
}

void Worker::start() {
  for (int attempt = 1; !info_; ++attempt) {
    const bool last_attempt = attempt == kAttemptsToStart;
    try {
      spawn();
      const Message opened = call({request::kOpen}, patience());
      if (packed_advertised_) call({request::kPrepare, *packed_advertised_}, patience());
      info_ = {opened.at(0), opened.at(1), opened.at(2)};
      for (std::size_t i = 3; i + 1 < opened.size(); i += 2) {
        info_->details[opened[i]] = opened[i + 1];
      }
      return;
    } catch (const NoAnswer& failure) {
      if (last_attempt) {
        throw Unavailable(fmt::format("{} failed to start {} times in a row: {}",
                                      options_.device.name, attempt, failure.what()));
      }
    } catch (const Unavailable&) {
      // Only a device that has been seen before, when its catalogue was made, may come back.
      if (last_attempt || !packed_advertised_) throw;
    }
    discard();
    std::this_thread::sleep_for(kPauseBeforeRetry * attempt);
  }
}

Worker::Seconds Worker::patience() const {
  return std::max<Seconds>(Seconds(options_.timeout_seconds), kLeastPatience);
}

void Worker::collect_output() {
  for (std::string* stream : {&received_.out, &received_.err}) {
    if (options_.device.verbose) fmt::print(stderr, "{}", printable(*stream));
    last_output_ += *stream;
    stream->clear();
  }
  if (last_output_.size() > kOutputKept) last_output_.erase(0, last_output_.size() - kOutputKept);
}

void Worker::give_up(Status status, const std::string& cause) {
  discard();
  throw NoAnswer(status, clause_.empty() ? cause : cause + " while " + clause_, last_output_);
}

std::optional<Message> Worker::take_reply() {
  std::string_view bytes = received_.channel;
  std::optional<Message> message;
  try {
    while ((message = take_message(bytes)) && message->front() == reply::kBusy) {
      stage_ = parse_stage(message->at(1)).value();
      clause_ = message->at(2);
    }
  } catch (const std::exception&) {
    give_up(Status::Crash, "the worker's reply was garbled");
  }
  received_.channel.erase(0, received_.channel.size() - bytes.size());
  return message;
}

Message Worker::receive(Seconds limit) {
  const Clock::time_point start = Clock::now();
  for (;;) {
    const std::optional<ProcessEnd> end = child_->read(received_);
    collect_output();
    if (std::optional<Message> message = take_reply()) return std::move(*message);
    // This comes first: a signal that stops the run may have reached the worker as well.
    if (interrupted() || (stop_ != nullptr && *stop_)) {
      discard();
      throw Stopped();
    }
    if (end) give_up(Status::Crash, "the worker ended with " + describe(*end));
    if (Clock::now() - start > limit) {
      give_up(Status::Timeout, fmt::format("no answer within {} s", limit.count()));
    }
  }
}

Message Worker::call(const Message& request, Seconds limit) {
  last_output_.clear();
  stage_ = Stage::None;
  clause_.clear();
  if (child_) child_->send(encode(request));
  Message answer = child_ ? receive(limit) : service_->answer(request);
  const std::string kind = answer.front();
  answer.erase(answer.begin());
  if (kind == reply::kDone) return answer;
  if (kind == reply::kBadInput) throw InputError(answer.at(0));
  if (kind == reply::kUnavailable) throw Unavailable(answer.at(0));
  if (kind == reply::kLost) give_up(Status::Crash, "the device was lost: " + answer.at(0));
  give_up(Status::Fail, answer.at(0));
}

Message Worker::ask(const Message& request) {
  start();
  return call(request, patience());
}

std::vector<job::DeviceInfo> Worker::drivers() {
  discard();
  spawn();
  const Message names = call({request::kDrivers}, patience());
  std::vector<job::DeviceInfo> found;
  for (std::size_t i = 0; i + 2 < names.size(); i += 3) {
    found.push_back({names[i], names[i + 1], names[i + 2]});
  }
  return found;
}

job::DeviceInfo Worker::info() {
  start();
  return *info_;
}

std::vector<caps::Configuration> Worker::advertised() {
  return unpack(ask({request::kAdvertised}).at(0));
}

std::string Worker::capabilities_as_text() {
  return ask({request::kTableText}).at(0);
}

std::string Worker::capabilities_as_json() {
  return ask({request::kTableJson}).at(0);
}

std::string Worker::capabilities_as_profile() {
  return ask({request::kProfile}).at(0);
}

void Worker::use_catalogue(std::span<const caps::Configuration> advertised) {
  packed_advertised_ = pack(advertised);
  if (info_) call({request::kPrepare, *packed_advertised_}, patience());
}

std::string Worker::show(const std::string& name) {
  return ask({request::kShow, name}).at(0);
}

Outcome Worker::run(const std::string& name) {
  start();
  const Clock::time_point begun = Clock::now();
  Outcome outcome;
  try {
    const Message answer = call({request::kRun, name}, Seconds(options_.timeout_seconds));
    outcome = read_outcome(answer.at(0));
    if (auto& evidence = outcome.result.evidence) {
      evidence->buffers = buffers_of(std::span(answer).subspan(1));
    }
  } catch (const NoAnswer& failure) {
    outcome.result = {.name = name, .status = failure.status(), .reason = failure.cause()};
    outcome.result.stage = failure.status() == Status::Fail ? Stage::Case : stage_;
  } catch (const InputError& error) {
    // A driver can write anywhere in its process, and so into a reply.
    discard();
    outcome.result = {.name = name,
                      .status = Status::Crash,
                      .reason = fmt::format("the worker's reply was garbled: {}", error.what())};
  }
  outcome.seconds = Seconds(Clock::now() - begun).count();
  if (is_failure(outcome.result.status)) outcome.output = last_output_;
  return outcome;
}

Catalogue load_catalogue(Worker& worker, std::span<const std::string> patterns) {
  Catalogue catalogue;
  try {
    catalogue.advertised = worker.advertised();
  } catch (const NoAnswer& failure) {
    catalogue.trouble = fmt::format(
        "there are no advertised cases, as the device did not list its configurations: {}",
        failure.what());
  }
  std::set<std::string> families;
  for (const std::string& pattern : patterns) families.insert(cases::family_of(pattern));
  catalogue.cases = cases::catalogue(catalogue.advertised, families);
  // What is left over has a wildcard or a slip in it, and either needs every family.
  for (const cases::Case& test : catalogue.cases) families.erase(cases::family_of(test.name));
  if (!families.empty()) catalogue.cases = cases::catalogue(catalogue.advertised);
  return catalogue;
}

}  // namespace tilecheck::runner
