#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "dxil/reader.h"

namespace tilecheck::dxil {

struct ResourceShape {
  std::string_view name;                      // As in HLSL, without "RW".
  std::optional<program::ResourceKind> kind;  // None unless it is a buffer.
};

// From DXIL's ResourceKind. Throws InputError on an unknown one.
ResourceShape resource_shape(std::uint64_t number);

// "t0", "u1, space2"
std::string describe_register(const Declaration& declaration);
// "Texture2D Albedo (t0)"
std::string describe(const Declaration& declaration);

}  // namespace tilecheck::dxil
