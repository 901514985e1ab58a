#pragma once

#include <memory>
#include <optional>
#include <string>

#include "job/device.h"
#include "spec/dialect.h"

namespace tilecheck::devices {

struct CompilingDevice {
  std::unique_ptr<job::Device> device;
  Dialect dialect = Dialect::Main;  // Its compiler's.
};

// A device that gives `inner` what DXC makes of each kernel's HLSL, in place of the kernel. Throws
// Unavailable if no DXC that knows Shader Model 6.10 is found; `dxc` is as for find_dxc.
CompilingDevice through_dxc(std::unique_ptr<job::Device> inner,
                            const std::optional<std::string>& dxc);

}  // namespace tilecheck::devices
