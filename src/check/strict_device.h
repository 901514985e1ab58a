#pragma once

#include <memory>

#include "devices/cpu/device.h"

namespace tilecheck::check {

// The CPU device under every check, in place of the options' observer. A job in which they find an
// error throws DeviceFailure, at the stage "check".
std::unique_ptr<job::Device> make_strict_device(cpu::Profile profile, const cpu::Options& options);

}  // namespace tilecheck::check
