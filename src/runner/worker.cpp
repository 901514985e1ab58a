#include "runner/worker.h"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <set>
#include <thread>
#include <utility>

#include "cases/catalogue.h"
#include "cases/plain_draw.h"
#include "random/random_cases.h"
#include "runner/formats.h"
#include "runner/interrupt.h"
#include "runner/service.h"

namespace tilecheck::runner {
namespace {

using cases::Status;
using worker::Message;
using worker::Mishap;
using worker::NoAnswer;
using worker::pack;
using worker::Seconds;
using worker::unpack;
using Clock = std::chrono::steady_clock;
using namespace std::chrono_literals;

constexpr int kAttemptsToStart = 3;
// A GPU that was lost needs a moment to reset. The pause grows with each attempt.
constexpr auto kPauseBeforeRetry = 500ms;
// --timeout is for cases. A short one must not forbid a driver to load.
constexpr auto kLeastPatience = 20s;

worker::Launch launch_for(RunOptions options, const std::atomic<bool>* stop) {
  worker::Launch launch{
      .arguments = arguments_of(options_of(options), Bearing::None),
      .printing = options.device.verbose ? worker::Printing::KeepAndLog : worker::Printing::Keep,
      .should_stop = [stop] { return interrupted() || (stop != nullptr && *stop); }};
  launch.arguments.insert(launch.arguments.begin(), "worker");
  if (options.in_process) {
    launch.in_process = [options] { return make_service(options.device, options.cases); };
  }
  return launch;
}

cases::Result result_of(const std::string& name, const NoAnswer::Account& account) {
  cases::Result result{
      .name = name,
      .status = account.mishap == Mishap::Timeout ? Status::Timeout : Status::Crash,
      .reason = account.cause,
      .stage = account.activity.stage};
  // It still counts, because a driver's compiler can take all memory for one shader.
  if (account.was_killed) result.reason = worker::blame(account).text;
  if (account.mishap == Mishap::Error) {
    result.status = Status::Fail;
    result.stage = Stage::Case;
  }
  return result;
}

bool went_wrong_as_it_ran(const cases::Result& result) {
  return is_failure(result.status) &&
         (result.stage == Stage::Dispatch || result.stage == Stage::Result);
}

Catalogue catalogue_of(Worker& worker, std::set<std::string> families,
                       std::span<const std::string> patterns) {
  Catalogue catalogue;
  try {
    catalogue.advertised = worker.advertised();
  } catch (const NoAnswer& failure) {
    catalogue.trouble = fmt::format(
        "there are no advertised cases, as the device did not list its configurations: {}",
        failure.what());
  }
  const std::vector names(patterns.begin(), patterns.end());
  catalogue.cases = random::catalogue(catalogue.advertised, families, names);
  // What is left over has a wildcard or a slip in it, and either needs every family.
  for (const cases::Case& test : catalogue.cases) families.erase(cases::family_of(test.name));
  if (!families.empty()) catalogue.cases = random::catalogue(catalogue.advertised, {}, names);
  return catalogue;
}

}  // namespace

Worker::Worker(RunOptions options, const std::atomic<bool>* stop)
    : options_(std::move(options)), supervisor_(launch_for(options_, stop)) {
  if (options_.cases.compile_only && devices::is_cpu(options_.device.name)) {
    throw InputError("--compile-only needs a driver: add --device vulkan or --device d3d12");
  }
}

void Worker::start() {
  for (int attempt = 1; !supervisor_.is_running(); ++attempt) {
    const bool last_attempt = attempt == kAttemptsToStart;
    try {
      info_ = unpack<job::DeviceInfo>(supervisor_.call(pack(Request::Open), patience()));
      if (advertised_) supervisor_.call(pack(Request::Prepare, *advertised_), patience());
      return;
    } catch (const NoAnswer& failure) {
      if (last_attempt) {
        throw Unavailable(fmt::format("{} failed to start {} times in a row: {}",
                                      options_.device.name, attempt, failure.what()));
      }
    } catch (const Unavailable&) {
      supervisor_.discard();
      // Only a device that has been seen before, when its catalogue was made, may come back.
      if (last_attempt || !advertised_) throw;
    } catch (const InputError&) {
      supervisor_.discard();
      throw;
    }
    std::this_thread::sleep_for(kPauseBeforeRetry * attempt);
  }
}

worker::Patience Worker::patience() const {
  return {std::max<Seconds>(Seconds(options_.timeout_seconds), kLeastPatience)};
}

Message Worker::ask(Message request) {
  start();
  return supervisor_.call(std::move(request), patience());
}

std::vector<job::DeviceInfo> Worker::drivers() const {
  worker::Supervisor own(launch_for(options_, nullptr));
  return unpack<std::vector<job::DeviceInfo>>(own.call(pack(Request::Drivers), patience()));
}

job::DeviceInfo Worker::info() {
  start();
  return info_;
}

std::vector<caps::Configuration> Worker::advertised() {
  return unpack<std::vector<caps::Configuration>>(ask(pack(Request::Advertised)));
}

std::string Worker::capabilities_as_text() {
  return ask(pack(Request::TableText)).at(0);
}

std::string Worker::capabilities_as_json() {
  return ask(pack(Request::TableJson)).at(0);
}

std::string Worker::capabilities_as_profile() {
  return ask(pack(Request::Profile)).at(0);
}

MeasuredProfile Worker::measure(std::uint64_t fresh_results) {
  start();
  return unpack<MeasuredProfile>(supervisor_.call(pack(Request::Measure, fresh_results),
                                                  {patience().limit, /*for_each_stage=*/true}));
}

void Worker::use_catalogue(std::span<const caps::Configuration> advertised) {
  advertised_.emplace(advertised.begin(), advertised.end());
  if (supervisor_.is_running()) ask(pack(Request::Prepare, *advertised_));
}

std::string Worker::show(const std::string& name) {
  return ask(pack(Request::Show, name)).at(0);
}

random::Remnant Worker::examine(const std::string& name, const random::Edits& edits) {
  return unpack<random::Remnant>(ask(pack(Request::Examine, name, edits)));
}

Outcome Worker::run(const std::string& name, const std::optional<random::Edits>& edits) {
  start();
  const Clock::time_point begun = Clock::now();
  Outcome outcome;
  try {
    const Message answer =
        supervisor_.call(pack(Request::Run, name, edits), {Seconds(options_.timeout_seconds)});
    outcome = read_outcome(answer.at(0));
    if (auto& evidence = outcome.result.evidence) {
      evidence->buffers = worker::buffers_of(std::span(answer).subspan(1));
    }
  } catch (const NoAnswer& failure) {
    outcome.result = result_of(name, failure.account());
  } catch (const InputError& error) {
    // A driver can write anywhere in its process, and so into a reply.
    supervisor_.discard();
    outcome.result = {.name = name,
                      .status = Status::Crash,
                      .reason = fmt::format("the worker's reply was garbled: {}", error.what())};
  }
  outcome.seconds = Seconds(Clock::now() - begun).count();
  if (is_failure(outcome.result.status)) outcome.output = supervisor_.output();
  return outcome;
}

Outcome Worker::run(const cases::Case& test) {
  Outcome outcome = run(test.name);
  outcome.shader_stage = test.stage;
  if (!went_wrong_as_it_ran(outcome.result)) return outcome;
  if (const auto trouble = trouble_with_draws(test.stage)) outcome.result.reason += "; " + *trouble;
  return outcome;
}

std::optional<std::string> Worker::trouble_with_draws(program::ShaderStage stage) {
  if (stage == program::ShaderStage::Compute || devices::is_cpu(options_.device.name)) {
    return std::nullopt;
  }
  if (!broken_stages_.contains(stage)) {
    if (!went_wrong_as_it_ran(run(cases::plain_draw(stage).name).result)) return std::nullopt;
    broken_stages_.insert(stage);
  }
  return fmt::format(
      "the device also fails a {} shader with no LinAlg, so it may need a reset after a hang",
      name(stage));
}

Catalogue load_catalogue(Worker& worker, std::span<const std::string> patterns) {
  std::set<std::string> families;
  for (const std::string& pattern : patterns) families.insert(cases::family_of(pattern));
  return catalogue_of(worker, families, patterns);
}

Catalogue load_whole_catalogue(Worker& worker, std::span<const std::string> patterns) {
  return catalogue_of(worker, {}, patterns);
}

}  // namespace tilecheck::runner
