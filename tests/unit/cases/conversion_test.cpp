// Which stage is blamed when a device has two ways to convert a layout. No driver in CI has both.

#include <gmock/gmock.h>

#include <algorithm>

#include "cases/catalogue.h"
#include "cases/framework/run_case.h"
#include "devices/cpu/device.h"
#include "support/ids.h"

namespace tilecheck::cases {
namespace {

using testing::EndsWith;

constexpr const char* kExact = "matvec.f16_f16_f16.16x32.mul_optimal.no_bias.t16.dense";
constexpr const char* kRounding =
    "rounding.matvec.f16_f16_f16.16x16.mul_optimal.f16_bias.t8.positive";

enum class Host : std::uint8_t { Right, AlsoWrong, Absent };

// The CPU device, with a conversion command that writes zeros.
class MisconvertingDevice final : public job::Device {
 public:
  explicit MisconvertingDevice(Host host) : host_(host) {}

  job::DeviceInfo info() const override { return inner_->info(); }
  const caps::Capabilities& capabilities() const override { return inner_->capabilities(); }

  job::Execution run(job::Job job) override {
    for (const job::Step& step : job.steps) {
      if (const auto* conversion = std::get_if<job::LayoutConversion>(&step)) {
        std::ranges::fill(job.buffers[index_of(conversion->source.buffer)].bytes, 0);
      }
    }
    return inner_->run(std::move(job));
  }

  std::vector<job::Suspect> suspects(const job::Job& job) override {
    if (host_ == Host::Absent) return {};
    return {{Stage::Conversion, "if the host converts the layout",
             host_ == Host::Right ? inner_->run(job) : run(job)}};
  }

 private:
  Host host_;
  std::unique_ptr<job::Device> inner_ = cpu::make_device(cpu::load_profile("reference"), {});
};

Result run(const std::string& name, Host host) {
  const std::vector<Case> family = catalogue({}, {family_of(name)});
  MisconvertingDevice device(host);
  const auto found = std::ranges::find(family, name, &Case::name);
  return run_case(family.at(found - family.begin()), device, {.wave_size = 32});
}

TEST(Conversion, IsBlamedIfTheHostsPasses) {
  for (const char* name : {kExact, kRounding}) {
    const Result result = run(name, Host::Right);
    EXPECT_EQ(result.status, Status::Fail) << name;
    EXPECT_EQ(result.stage, Stage::Conversion) << name;
    EXPECT_THAT(result.reason, EndsWith("the case passes if the host converts the layout"));
  }
}

TEST(Conversion, IsNotBlamedWithoutThatProof) {
  for (const Host host : {Host::AlsoWrong, Host::Absent}) {
    EXPECT_EQ(run(kExact, host).stage, Stage::Result);
    EXPECT_EQ(run(kRounding, host).stage, Stage::Result);
  }
}

}  // namespace
}  // namespace tilecheck::cases
