#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "devices/open.h"
#include "support/option.h"

namespace tilecheck::devices {

inline constexpr unsigned kMostJobs = 1024;

// --device and all that selects or configures one, with --jobs as its threads. They point into
// `options`.
Options options_of(DeviceOptions& options);

// --dxc
Option dxc_option(std::optional<std::string>& path);

// --wave
Option wave_option(std::optional<std::uint32_t>& size, std::string help);

}  // namespace tilecheck::devices
