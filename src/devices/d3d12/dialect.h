#pragma once

#include <functional>
#include <memory>

#include "job/device.h"
#include "spec/dialect.h"

// DXC's previews and its main branch give a few operations different operands under the same
// opcode, and no query says which a driver expects.
namespace tilecheck::d3d12 {

using OpenDevice = std::function<std::unique_ptr<job::Device>()>;

// Tries those operations on the device, and gives it back, or a new one from `reopen` if a trial
// failed. Throws Unavailable if it lacks Shader Model 6.10, or takes only the other dialect.
std::unique_ptr<job::Device> check_dialect(std::unique_ptr<job::Device> device, Dialect dialect,
                                           const OpenDevice& reopen);

}  // namespace tilecheck::d3d12
