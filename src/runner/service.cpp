#include "runner/service.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <set>
#include <type_traits>

#include "caps/table.h"
#include "cases/catalogue.h"
#include "cases/framework/show_case.h"
#include "devices/cpu/profile.h"
#include "runner/formats.h"
#include "support/child.h"
#include "support/error.h"
#include "support/printable.h"
#include "support/random.h"
#include "worker/stage.h"

namespace tilecheck::runner {
namespace {

static_assert(std::is_trivially_copyable_v<caps::Configuration>);

// An enumeration names one group size of the many that will do, so any of them executes it.
caps::Query without_group_size(caps::Query query) {
  std::visit(
      [](auto& kind) {
        if constexpr (requires { kind.group_size; }) kind.group_size = 0;
      },
      query);
  return query;
}

void append_names(Message& message, const job::DeviceInfo& info) {
  message.insert(message.end(),
                 {printable(info.name), printable(info.description), printable(info.driver)});
}

}  // namespace

std::string pack(std::span<const caps::Configuration> configurations) {
  return {reinterpret_cast<const char*>(configurations.data()), configurations.size_bytes()};
}

std::vector<caps::Configuration> unpack(std::string_view packed) {
  std::vector<caps::Configuration> configurations(packed.size() / sizeof(caps::Configuration));
  std::copy_n(packed.begin(), std::span(configurations).size_bytes(),
              reinterpret_cast<char*>(configurations.data()));
  return configurations;
}

Message Service::answer(const Message& asked) {
  try {
    Message answered = dispatch(asked);
    answered.insert(answered.begin(), reply::kDone);
    return answered;
  } catch (const InputError& error) {
    return {reply::kBadInput, error.what()};
  } catch (const Unavailable& error) {
    return {reply::kUnavailable, error.what()};
  } catch (const job::DeviceLost& error) {
    return {reply::kLost, error.what()};
  } catch (const std::exception& error) {
    return {reply::kFailed, error.what()};
  }
}

Message Service::dispatch(const Message& asked) {
  const std::string& verb = asked.front();
  if (verb == request::kDrivers) {
    Message drivers;
    for (const auto& info : devices::list_drivers()) append_names(drivers, info);
    return drivers;
  }
  if (verb == request::kOpen) return open();
  if (!device_) throw std::logic_error("the device is not open");
  if (verb == request::kRun) return run(named_case(asked.at(1)));
  if (verb == request::kPrepare) {
    prepare(unpack(asked.at(1)));
    return {};
  }
  if (verb == request::kProfile) return {profile()};

  const caps::Capabilities& capabilities = device_->capabilities();
  if (verb == request::kAdvertised) return {pack(caps::native_configurations(capabilities))};
  if (verb == request::kTableText) return {caps::render(caps::capture(capabilities))};
  if (verb == request::kTableJson) return {caps::to_json(caps::capture(capabilities)).dump()};
  if (verb == request::kShow) {
    return {cases::show_case(named_case(asked.at(1)), *device_, case_options_)};
  }
  throw std::logic_error(fmt::format("unknown request '{}'", verb));
}

Message Service::open() {
  device_ = devices::open_device(device_options_);
  job::DeviceInfo info = device_->info();
  // An edited copy of a profile keeps the name inside it, and a file can change under its own.
  if (const auto profile = devices::cpu_profile(device_options_.name)) {
    info.name = device_options_.name;
    info.details["profile_digest"] =
        fmt::format("{:016x}", stable_hash(cpu::write_profile(*profile)));
  }
  Message opened;
  append_names(opened, info);
  for (const auto& [key, value] : info.details) {
    opened.insert(opened.end(), {printable(key), printable(value)});
  }
  return opened;
}

void Service::prepare(std::vector<caps::Configuration> advertised) {
  advertised_ = std::move(advertised);
  known_cases_.clear();
  advertised_places_.clear();
  for (std::uint32_t place = 0; place < advertised_.size(); ++place) {
    advertised_places_.emplace(without_group_size(advertised_[place].query), place);
  }
}

// A driver does not tell its choices, so its profile has those of `reference`.
std::string Service::profile() const {
  const job::DeviceInfo info = device_->info();
  cpu::Profile profile = devices::cpu_profile(device_options_.name)
                             .value_or(cpu::Profile{
                                 .name = "captured",
                                 .description = printable(fmt::format(
                                     "The capabilities of {} ({})", info.description, info.driver)),
                             });
  profile.capabilities = caps::capture(device_->capabilities());
  const caps::Limits& limits = profile.capabilities.limits;
  profile.choices.wave_size =
      std::min(std::max(profile.choices.wave_size, limits.min_wave_size), limits.max_wave_size);
  return cpu::write_profile(profile);
}

const cases::Case& Service::named_case(const std::string& name) {
  if (!known_cases_.contains(name)) {
    for (cases::Case& test : cases::catalogue(advertised_, {cases::family_of(name)})) {
      const std::string key = test.name;
      known_cases_.emplace(key, std::move(test));
    }
  }
  const auto found = known_cases_.find(name);
  if (found == known_cases_.end()) {
    throw Unavailable(
        fmt::format("a worker has no case {}; was tilecheck replaced during the run?", name));
  }
  return found->second;
}

Message Service::run(const cases::Case& test) {
  Outcome outcome;
  try {
    outcome.result = cases::run_case(test, *device_, case_options_);
  } catch (const InputError& error) {
    // The user gave nothing here: it is this case that is unsound, and the run goes on.
    throw std::logic_error(error.what());
  }
  std::set<std::uint32_t> places;
  for (const caps::Query& query : outcome.result.exercised) {
    const auto [first, last] = advertised_places_.equal_range(without_group_size(query));
    for (auto entry = first; entry != last; ++entry) places.insert(entry->second);
  }
  outcome.advertised.assign(places.begin(), places.end());

  Message answered = {write_outcome(outcome)};
  if (outcome.result.evidence) append_buffers(answered, outcome.result.evidence->buffers);
  return answered;
}

void serve(const devices::DeviceOptions& device_options, const cases::CaseOptions& case_options) {
  const ParentChannel parent;
  // What a driver prints just before it crashes must not die in a buffer.
  std::setvbuf(stdout, nullptr, _IONBF, 0);
  std::setvbuf(stderr, nullptr, _IONBF, 0);
  listen_to_stages([parent](const Activity& activity) {
    parent.send(encode({reply::kBusy, std::string(name(activity.stage)), activity.clause}));
  });
  Service service(device_options, case_options);
  for (std::string received; parent.read(received);) {
    std::string_view rest = received;
    while (const auto asked = take_message(rest)) parent.send(encode(service.answer(*asked)));
    received.erase(0, received.size() - rest.size());
  }
}

}  // namespace tilecheck::runner
