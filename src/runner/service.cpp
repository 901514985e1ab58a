#include "runner/service.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <map>
#include <memory>
#include <set>
#include <utility>

#include "caps/table.h"
#include "cases/catalogue.h"
#include "cases/framework/show_case.h"
#include "cases/plain_draw.h"
#include "devices/cpu/profile.h"
#include "diagnosis/adders.h"
#include "measure/measure.h"
#include "random/random_cases.h"
#include "random/shrink/subject.h"
#include "runner/formats.h"
#include "support/error.h"
#include "support/printable.h"
#include "support/random.h"

namespace tilecheck::runner {
namespace {

using worker::Message;
using worker::pack;

// An enumeration names one group size of the many that will do, so any of them executes it.
caps::Query without_group_size(caps::Query query) {
  std::visit(
      [](auto& kind) {
        if constexpr (requires { kind.group_size; }) kind.group_size = 0;
      },
      query);
  return query;
}

job::DeviceInfo made_printable(const job::DeviceInfo& info) {
  job::DeviceInfo result{printable(info.name), printable(info.description), printable(info.driver)};
  for (const auto& [key, value] : info.details) result.details[printable(key)] = printable(value);
  return result;
}

class Service {
 public:
  Service(devices::DeviceOptions device_options, cases::CaseOptions case_options)
      : device_options_(std::move(device_options)), case_options_(case_options) {}

  Message answer(worker::Unpacker asked);

 private:
  job::DeviceInfo open();
  void prepare(std::vector<caps::Configuration> advertised);
  cpu::Profile profile() const;
  MeasuredProfile measured_profile(std::uint64_t fresh_results);
  cases::Case named_case(const std::string& name);
  random::Subject& subject(const std::string& name);
  Message run(const cases::Case& test);

  devices::DeviceOptions device_options_;
  cases::CaseOptions case_options_;
  std::unique_ptr<job::Device> device_;
  std::vector<caps::Configuration> advertised_;
  // A family is made when it is first needed, so that a new worker starts quickly after a crash.
  std::map<std::string, cases::Case> known_cases_;
  std::multimap<caps::Query, std::uint32_t> advertised_places_;
  std::optional<diagnosis::AdderRecogniser> adders_;
  std::optional<random::Kernels> kernels_;
  std::map<std::string, random::Subject> subjects_;  // Only the one that is being shrunk.
};

Message Service::answer(worker::Unpacker asked) try {
  switch (asked.take<Request>()) {
    case Request::Drivers: {
      std::vector<job::DeviceInfo> drivers = devices::list_drivers();
      std::ranges::transform(drivers, drivers.begin(), made_printable);
      return pack(drivers);
    }
    case Request::Open: return pack(open());
    case Request::Advertised: return pack(caps::native_configurations(device_->capabilities()));
    case Request::TableText: return {caps::render(caps::capture(device_->capabilities()))};
    case Request::TableJson: return {caps::to_json(caps::capture(device_->capabilities())).dump()};
    case Request::Profile: return {cpu::write_profile(profile())};
    case Request::Measure: return pack(measured_profile(asked.take<std::uint64_t>()));
    case Request::Prepare: prepare(asked.take<std::vector<caps::Configuration>>()); return {};
    case Request::Show:
      return {cases::show_case(named_case(asked.take<std::string>()), *device_, case_options_)};
    case Request::Run: {
      const auto name = asked.take<std::string>();
      const auto edits = asked.take<std::optional<random::Edits>>();
      return run(edits ? subject(name).cut_down(*edits) : named_case(name));
    }
    case Request::Examine: {
      random::Subject& asked_about = subject(asked.take<std::string>());
      return pack(asked_about.examine(asked.take<random::Edits>()));
    }
  }
  throw std::logic_error("a request is unknown");
} catch (const job::DeviceLost& error) {
  throw worker::Lost(fmt::format("the device was lost: {}", error.what()));
}

job::DeviceInfo Service::open() {
  device_ = devices::open_device(device_options_);
  job::DeviceInfo info = device_->info();
  // An edited copy of a profile keeps the name inside it, and a file can change under its own.
  if (const auto profile = devices::cpu_profile(device_options_.name)) {
    info.name = device_options_.name;
    info.details["profile_digest"] =
        fmt::format("{:016x}", stable_hash(cpu::write_profile(*profile)));
  }
  return made_printable(info);
}

void Service::prepare(std::vector<caps::Configuration> advertised) {
  advertised_ = std::move(advertised);
  known_cases_.clear();
  for (const auto stage : {program::ShaderStage::Pixel, program::ShaderStage::Vertex}) {
    const cases::Case plain = cases::plain_draw(stage);
    known_cases_.emplace(plain.name, plain);
  }
  kernels_.emplace(advertised_);
  advertised_places_.clear();
  for (std::uint32_t place = 0; place < advertised_.size(); ++place) {
    advertised_places_.emplace(without_group_size(advertised_[place].query), place);
  }
}

// A driver does not tell its choices, so its profile has those of `reference`.
cpu::Profile Service::profile() const {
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
  return profile;
}

MeasuredProfile Service::measured_profile(std::uint64_t fresh_results) try {
  measure::Measurement found =
      measure::measure(*device_, profile(), {case_options_.seed, fresh_results});
  return {cpu::write_profile(found.profile), std::move(found.lines), found.fits};
} catch (const job::DeviceFailure& failure) {
  throw Unavailable(fmt::format("the device failed on a probe: {}", failure.what()));
}

random::Subject& Service::subject(const std::string& name) {
  if (!subjects_.contains(name)) subjects_.clear();
  return subjects_.try_emplace(name, named_case(name), device_->capabilities(), case_options_)
      .first->second;
}

cases::Case Service::named_case(const std::string& name) {
  if (std::optional<cases::Case> kernel = kernels_.value().named(name)) return std::move(*kernel);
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
    outcome.result = cases::run_case(test, *device_, case_options_,
                                     [&](const auto& test_job, std::span<const Bytes> buffers) {
                                       if (!adders_) adders_.emplace();
                                       return adders_->recognise(test_job, buffers);
                                     });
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
  if (outcome.result.evidence) worker::append_buffers(answered, outcome.result.evidence->buffers);
  return answered;
}

}  // namespace

worker::Handler make_service(const devices::DeviceOptions& device_options,
                             const cases::CaseOptions& case_options) {
  const auto service = std::make_shared<Service>(device_options, case_options);
  return [service](Message asked, const worker::Interim& /*interim*/) {
    return service->answer(worker::Unpacker(std::move(asked)));
  };
}

}  // namespace tilecheck::runner
