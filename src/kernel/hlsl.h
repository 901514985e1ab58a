#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "kernel/kernel.h"

namespace tilecheck::kernel {

// The spelling of the public dx::linalg header.
enum class HlslDialect : std::uint8_t {
  Main,
  Preview,  // DXC 1.10.2605.24 and .37
};

// "main", "preview"
std::string_view dialect_name(HlslDialect dialect);

// Why `dialect` cannot express the kernel, if it cannot.
std::optional<std::string> hlsl_obstacle(const Kernel& kernel, HlslDialect dialect);

// For `-T cs_6_10 -enable-16bit-types`, with the entry point `main`.
std::string write_hlsl(const Kernel& kernel, HlslDialect dialect = HlslDialect::Main);

}  // namespace tilecheck::kernel
