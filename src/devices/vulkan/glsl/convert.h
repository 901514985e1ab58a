#pragma once

#include <string>
#include <string_view>

#include "devices/vulkan/glsl/source.h"

// Direct3D's conversion rules, from conversions that promise less. Values and results have their
// scalar_type.
namespace tilecheck::vulkan::glsl {

// For which values the driver's own conversion is used: those for which Vulkan promises that it
// follows LinAlg's rules.
enum class Promise : std::uint8_t { AllValues, NormalValues, None };

Promise promise(Source& source, ComponentType from, ComponentType to);

// The condition that a float lies outside Promise::NormalValues.
std::string is_unpromised(Source& source, ComponentType from, ComponentType to,
                          std::string_view value);

// By LinAlg's rules.
std::string converted(Source& source, ComponentType from, ComponentType to, std::string_view value);

// A float as an integer, by HLSL's cast: it rounds toward zero and saturates, and a NaN gives 0.
std::string truncated(Source& source, ComponentType from, ComponentType to, std::string_view value);

// As a typed buffer stores it: a float that narrows rounds toward zero, and so stays finite.
std::string stored_as(Source& source, ComponentType from, ComponentType to, std::string_view value);

// The same F16 value, but the driver cannot tell where it came from. NVIDIA's drops a narrowing
// together with the widening that follows it (baselines/vulkan/round-trip.comp).
std::string opaque(Source& source, std::string_view value);

}  // namespace tilecheck::vulkan::glsl
