#pragma once

#include <functional>
#include <memory>

#include "job/device.h"
#include "spec/dialect.h"

// The dialects give operations other opcodes or operands, and no query says which a driver expects.
namespace tilecheck::d3d12 {

using OpenDevice = std::function<std::unique_ptr<job::Device>()>;

// Throws Unavailable, with what to do about it, if the device lacks Shader Model 6.10.
void require_shader_model(const job::DeviceInfo& info);

// Tries the operations that all the `wanted` dialects have alike. Gives the device back, or a new
// one from `reopen` if a trial failed. Throws Unavailable if the driver takes only another dialect.
std::unique_ptr<job::Device> check_dialect(std::unique_ptr<job::Device> device, DialectSet wanted,
                                           const OpenDevice& reopen);

}  // namespace tilecheck::d3d12
