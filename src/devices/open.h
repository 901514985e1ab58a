#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "job/device.h"
#include "spec/dialect.h"

namespace tilecheck::cpu {
class Observer;
struct Profile;
}  // namespace tilecheck::cpu

namespace tilecheck::devices {

struct D3d12Options {
  std::optional<std::string> agility_sdk;  // The folder of D3D12Core.dll.
  std::optional<std::string> warp_library;
  std::optional<std::string> caps_revision;
  bool skip_dialect_check = false;
};

struct DeviceOptions {
  std::string name = "cpu";
  unsigned threads = 1;
  std::optional<std::string> fault;
  bool through_dxc = false;        // --compiler dxc; a run on D3D12 always does this.
  std::optional<std::string> dxc;  // --dxc
  // A profile whose capabilities stand in for the device's own answers.
  std::optional<std::string> assumed_caps;
  bool validate = false;  // Vulkan's validation layer, or D3D12's debug layer.
  bool check = false;     // A job fails if the CPU device's checks find an error in it.
  bool verbose = false;   // Logs every query and answer to standard error.
  // Those that the DXIL to be run fits, if it has linear algebra. `through_dxc` sets its own.
  std::optional<DialectSet> dialects;
  D3d12Options d3d12;
};

// Throws InputError for a name or fault that is not known, and Unavailable for a device that is
// not on this machine. Only the CPU device takes an observer, which must outlive it.
std::unique_ptr<job::Device> open_device(const DeviceOptions& options,
                                         cpu::Observer* observer = nullptr);

// `cpu`, then the built-in profiles.
std::vector<job::DeviceInfo> list_profiles();
// The drivers that were found. This loads them, so it may crash or hang.
std::vector<job::DeviceInfo> list_drivers();

// Whether the device runs nothing but DXIL, so that cases need DXC.
bool needs_dxil(const std::string& name);
bool runs_glsl(const std::string& name);
// Whether the name is `cpu` or `cpu:PROFILE`.
bool is_cpu(const std::string& name);
// The profile behind such a name, and none for any other. Throws InputError.
std::optional<cpu::Profile> cpu_profile(const std::string& name);
// The files that opening this device may read a profile from.
std::vector<std::string> profile_files(const DeviceOptions& options);

}  // namespace tilecheck::devices
