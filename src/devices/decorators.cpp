#include "devices/decorators.h"

#include <fmt/core.h>

namespace tilecheck::devices {
namespace {

class WithCapabilities final : public job::Device {
 public:
  WithCapabilities(std::unique_ptr<job::Device> device,
                   std::unique_ptr<caps::Capabilities> capabilities)
      : device_(std::move(device)), capabilities_(std::move(capabilities)) {}

  job::DeviceInfo info() const override { return device_->info(); }
  const caps::Capabilities& capabilities() const override { return *capabilities_; }
  job::Execution run(job::Job job) override { return device_->run(std::move(job)); }

 private:
  std::unique_ptr<job::Device> device_;
  std::unique_ptr<caps::Capabilities> capabilities_;
};

// A query is logged before it is asked, so that the log names one that never returns.
class LoggedCapabilities final : public caps::Capabilities {
 public:
  explicit LoggedCapabilities(const caps::Capabilities& device) : device_(device) {}

  caps::Limits limits() const override {
    fmt::print(stderr, "query: limits\n");
    const caps::Limits limits = device_.limits();
    fmt::print(stderr,
               "answer: tier {}, waves of {} to {}, groups of up to {}, {} group-shared bytes\n",
               limits.tier ? fmt::format("{:#x}", static_cast<unsigned>(*limits.tier)) : "unknown",
               limits.min_wave_size, limits.max_wave_size, limits.max_group_size,
               limits.group_shared_bytes);
    return limits;
  }

  caps::Answer ask(const caps::Query& query) const override {
    fmt::print(stderr, "query: {}\n", caps::describe(query));
    const caps::Answer answer = device_.ask(query);
    fmt::print(stderr, "answer: {}\n", caps::describe(query, answer));
    return answer;
  }

  std::optional<std::vector<caps::Configuration>> enumerate() const override {
    fmt::print(stderr, "query: enumeration\n");
    auto configurations = device_.enumerate();
    if (!configurations) {
      fmt::print(stderr, "answer: the device cannot enumerate\n");
      return configurations;
    }
    for (const auto& [query, answer] : *configurations) {
      fmt::print(stderr, "answer: {}\n", caps::describe(query, answer));
    }
    return configurations;
  }

 private:
  const caps::Capabilities& device_;
};

}  // namespace

std::unique_ptr<job::Device> with_assumed_caps(std::unique_ptr<job::Device> device,
                                               caps::Table table) {
  return std::make_unique<WithCapabilities>(
      std::move(device), std::make_unique<caps::TableCapabilities>(std::move(table)));
}

std::unique_ptr<job::Device> with_logged_queries(std::unique_ptr<job::Device> device) {
  auto logged = std::make_unique<LoggedCapabilities>(device->capabilities());
  return std::make_unique<WithCapabilities>(std::move(device), std::move(logged));
}

}  // namespace tilecheck::devices
