#pragma once

#include <string>
#include <string_view>

#include "kernel/glsl/source.h"

// LinAlg's conversion rules, from conversions that promise less.
namespace tilecheck::kernel::glsl {

// For which values Vulkan promises that the driver's own conversion follows LinAlg's rules.
enum class Promise : std::uint8_t { AllValues, NormalValues, None };

Promise promise(const GlslTarget& target, ComponentType from, ComponentType to);

// The condition that a float lies outside Promise::NormalValues.
std::string is_unpromised(ComponentType from, ComponentType to, std::string_view value);

// `value` and the result have Source::scalar_type.
std::string converted(Source& source, ComponentType from, ComponentType to, std::string_view value);

// From Source::scalar_type to Source::driver_type.
std::string as_driver_type(Source& source, ComponentType type, std::string_view value);

}  // namespace tilecheck::kernel::glsl
