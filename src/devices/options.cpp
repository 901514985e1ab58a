#include "devices/options.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "spec/limits.h"
#include "support/choices.h"
#include "support/error.h"

namespace tilecheck::devices {
namespace {

Word compiler(bool& through_dxc) {
  static const std::array<std::string, 1> kCompilers = {"dxc"};
  return {[&through_dxc](const std::string& name) {
            if (name != kCompilers[0])
              throw InputError(unknown_choice("compiler", name, kCompilers));
            through_dxc = true;
          },
          [&through_dxc] { return through_dxc ? std::optional(kCompilers[0]) : std::nullopt; }};
}

}  // namespace

Options options_of(DeviceOptions& options) {
  D3d12Options& d3d12 = options.d3d12;
  return {
      // Runs are told apart by the name that the device gives itself.
      sets_up({"--device", "DEVICE",
               "cpu (the default), cpu:PROFILE, vulkan, vulkan:N, d3d12, d3d12:N or d3d12:warp",
               &options.name}),
      recorded(from_one_to(
          kMostJobs, {"--jobs", "N", "Use at most N threads in all (default: one for each core)",
                      &options.threads})),
      decides_results(
          "fault",
          {"--fault", "NAME", "Plant a fault in the CPU device, or several: A,B", &options.fault}),
      decides_results("compiler",
                      {"--compiler", "dxc", "Compile each shader with DXC, and run its DXIL",
                       compiler(options.through_dxc)}),
      dxc_option(options.dxc),
      decides_results("assumed capabilities",
                      {"--assume-caps", "PROFILE",
                       "Take the capabilities from a profile instead of asking the device",
                       &options.assumed_caps}),
      decides_results("validation", {"--validate", "",
                                     "Turn on Vulkan's validation layer, or D3D12's debug layer",
                                     &options.validate}),
      {"--verbose", "", "Log every capability query and its answer", &options.verbose},
      sets_up({"--agility-sdk", "DIR", "D3D12: the folder of D3D12Core.dll", &d3d12.agility_sdk}),
      sets_up({"--warp", "DLL", "D3D12: the WARP library to load", &d3d12.warp_library}),
      decides_results(
          "capability revision",
          {"--caps-revision", "NAME", "D3D12: the revision of the capability query to speak",
           &d3d12.caps_revision}),
      sets_up({"--skip-dialect-check", "",
               "D3D12: do not try which dialect of DXIL the driver takes",
               &d3d12.skip_dialect_check}),
  };
}

Option dxc_option(std::optional<std::string>& path) {
  return sets_up(
      {"--dxc", "PATH", "The DXC to use (default: $DXC, or the one on the path)", &path});
}

Option wave_option(std::optional<std::uint32_t>& size, std::string help) {
  Option option{"--wave", "N", std::move(help), &size};
  option.check = [](const std::string& text) {
    const auto is_it = [&](std::uint32_t known) { return std::to_string(known) == text; };
    if (std::ranges::none_of(kWaveSizes, is_it)) {
      throw InputError(fmt::format("'{}' is not 4, 8, 16, 32, 64 or 128", text));
    }
  };
  return decides_results("wave size", std::move(option));
}

}  // namespace tilecheck::devices
