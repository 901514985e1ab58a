#pragma once

#include "devices/d3d12/api.h"
#include "devices/d3d12/device.h"
#include "devices/d3d12/sdk.h"

namespace tilecheck::d3d12 {

// A device as the runtime made it, with what identifies it.
struct OpenedDevice {
  Com<ID3D12Device> device;
  job::DeviceInfo info;
  const Sdk* sdk = nullptr;   // Null if its version is not one that is known.
  bool experimental = false;  // Whether experimental shader models are enabled.
  // The global serialiser, for a runtime too old to have one on the device.
  PFN_D3D12_SERIALIZE_VERSIONED_ROOT_SIGNATURE serialize_root_signature = nullptr;
};

// Loads the runtime, the Agility SDK and WARP, and makes a device on the chosen adapter.
OpenedDevice open_runtime(const Options& options);

}  // namespace tilecheck::d3d12
