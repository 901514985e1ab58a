#include "cli/command.h"

#include <algorithm>
#include <array>
#include <thread>

#include "support/choices.h"
#include "support/error.h"

namespace tilecheck::cli {

void add_device_options(Command& command, devices::DeviceOptions& options) {
  constexpr unsigned kMostJobs = 1024;
  options.threads = std::clamp(std::thread::hardware_concurrency(), 1U, kMostJobs);
  const auto set_jobs = [&options](const std::string& text) {
    options.threads = static_cast<unsigned>(parse_number(text, 1, kMostJobs));
  };
  const auto set_compiler = [&options](const std::string& name) {
    const std::array<std::string, 1> compilers = {"dxc"};
    if (name != compilers[0]) throw InputError(unknown_choice("compiler", name, compilers));
    options.through_dxc = true;
  };
  command.options.insert(
      command.options.end(),
      {
          {"--device", "DEVICE",
           "cpu (the default), cpu:PROFILE, vulkan, vulkan:N, d3d12, d3d12:N or d3d12:warp",
           &options.name},
          {"--jobs", "N", "Use at most N threads in all (default: one for each core)", set_jobs},
          {"--compiler", "dxc", "Compile each shader with DXC, and run its DXIL", set_compiler},
          {"--dxc", "PATH", "The DXC to use (default: $DXC, or the one on the path)", &options.dxc},
          {"--fault", "NAME", "Plant a fault in the CPU device, or several: A,B", &options.fault},
          {"--assume-caps", "PROFILE",
           "Take the capabilities from a profile instead of asking the device",
           &options.assumed_caps},
          {"--validate", "", "Turn on Vulkan's validation layer, or D3D12's debug layer",
           &options.validate},
          {"--verbose", "", "Log every capability query and its answer", &options.verbose},
          {"--agility-sdk", "DIR", "D3D12: the folder of D3D12Core.dll",
           &options.d3d12.agility_sdk},
          {"--warp", "DLL", "D3D12: the WARP library to load", &options.d3d12.warp_library},
          {"--caps-revision", "NAME", "D3D12: the revision of the capability query to speak",
           &options.d3d12.caps_revision},
          {"--skip-dialect-check", "", "D3D12: do not try which dialect of DXIL the driver takes",
           &options.d3d12.skip_dialect_check},
      });
}

}  // namespace tilecheck::cli
