#pragma once

#include <memory>
#include <optional>
#include <string>

#include "job/device.h"

namespace tilecheck::devices {

// A device that gives `inner` what DXC makes of each kernel's HLSL, in place of the kernel. Throws
// Unavailable if no DXC that knows Shader Model 6.10 is found; `dxc` is as for find_dxc.
std::unique_ptr<job::Device> through_dxc(std::unique_ptr<job::Device> inner,
                                         const std::optional<std::string>& dxc);

}  // namespace tilecheck::devices
