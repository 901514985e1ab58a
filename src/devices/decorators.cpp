#include "devices/decorators.h"

#include "caps/logging.h"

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
  void compile(const job::Job& job) override { device_->compile(job); }
  std::vector<job::Suspect> suspects(const job::Job& job) override {
    return device_->suspects(job);
  }
  std::optional<job::DriverShader> driver_shader(const job::Dispatch& dispatch) const override {
    return device_->driver_shader(dispatch);
  }

 private:
  std::unique_ptr<job::Device> device_;
  std::unique_ptr<caps::Capabilities> capabilities_;
};

}  // namespace

std::unique_ptr<job::Device> with_assumed_caps(std::unique_ptr<job::Device> device,
                                               caps::Table table) {
  return std::make_unique<WithCapabilities>(
      std::move(device), std::make_unique<caps::TableCapabilities>(std::move(table)));
}

std::unique_ptr<job::Device> with_logged_queries(std::unique_ptr<job::Device> device) {
  auto logged = std::make_unique<caps::LoggingCapabilities>(device->capabilities());
  return std::make_unique<WithCapabilities>(std::move(device), std::move(logged));
}

}  // namespace tilecheck::devices
