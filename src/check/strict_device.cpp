#include "check/strict_device.h"

#include <fmt/core.h>

#include "check/checker.h"

namespace tilecheck::check {
namespace {

class StrictDevice final : public job::Device {
 public:
  StrictDevice(cpu::Profile profile, cpu::Options options) {
    options.observer = &checker_;
    device_ = cpu::make_device(std::move(profile), options);
  }

  job::DeviceInfo info() const override { return device_->info(); }
  const caps::Capabilities& capabilities() const override { return device_->capabilities(); }

  job::Execution run(job::Job job) override {
    job::Execution execution = device_->run(std::move(job));
    for (const Finding& finding : checker_.findings()) {
      if (finding.severity != Severity::Error) continue;
      throw job::DeviceFailure(
          Stage::Check, fmt::format("{}: error: {} [{}]", describe(finding.party), finding.text,
                                    name(finding.kind)));
    }
    return execution;
  }

 private:
  Checker checker_;
  std::unique_ptr<job::Device> device_;
};

}  // namespace

std::unique_ptr<job::Device> make_strict_device(cpu::Profile profile, const cpu::Options& options) {
  return std::make_unique<StrictDevice>(std::move(profile), options);
}

}  // namespace tilecheck::check
