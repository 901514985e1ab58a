#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "caps/capabilities.h"
#include "cases/framework/case.h"
#include "cases/framework/run_case.h"
#include "devices/open.h"
#include "runner/message.h"

// The worker's side: all that touches a device. Both ends of the channel are the same executable,
// so these messages are no format and may change freely.
namespace tilecheck::runner {

// A request is one of these, then its arguments.
namespace request {
inline constexpr const char* kDrivers = "drivers";  // Gives name, description and driver of each.
inline constexpr const char* kOpen = "open";        // Gives those three, then keys and values.
inline constexpr const char* kAdvertised = "advertised";  // Gives packed configurations.
inline constexpr const char* kTableText = "table-text";
inline constexpr const char* kTableJson = "table-json";
inline constexpr const char* kProfile = "profile";
inline constexpr const char* kPrepare = "prepare";  // Takes packed configurations.
inline constexpr const char* kShow = "show";        // Takes a case's name.
inline constexpr const char* kRun = "run";  // Takes that; gives an outcome, then its buffers.
}  // namespace request

// A reply is one of these. The first is followed by the answer, the others by a cause.
namespace reply {
inline constexpr const char* kDone = "done";
inline constexpr const char* kBadInput = "bad-input";
inline constexpr const char* kUnavailable = "unavailable";
inline constexpr const char* kLost = "lost";
inline constexpr const char* kFailed = "failed";
// Any number of these come before a reply, each with a job::Activity's stage and clause.
inline constexpr const char* kBusy = "busy";
}  // namespace reply

std::string pack(std::span<const caps::Configuration> configurations);
std::vector<caps::Configuration> unpack(std::string_view packed);

class Service {
 public:
  Service(devices::DeviceOptions device_options, cases::CaseOptions case_options)
      : device_options_(std::move(device_options)), case_options_(case_options) {}

  // An exception becomes a reply.
  Message answer(const Message& asked);

 private:
  Message dispatch(const Message& asked);
  Message open();
  void prepare(std::vector<caps::Configuration> advertised);
  std::string profile() const;
  const cases::Case& named_case(const std::string& name);
  Message run(const cases::Case& test);

  devices::DeviceOptions device_options_;
  cases::CaseOptions case_options_;
  std::unique_ptr<job::Device> device_;
  std::vector<caps::Configuration> advertised_;
  // A family is made when it is first needed, so that a new worker starts quickly after a crash.
  std::map<std::string, cases::Case> known_cases_;
  std::multimap<caps::Query, std::uint32_t> advertised_places_;
};

// Answers the parent until it closes the channel.
void serve(const devices::DeviceOptions& device_options, const cases::CaseOptions& case_options);

}  // namespace tilecheck::runner
