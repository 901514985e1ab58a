#pragma once

#include <string_view>

namespace tilecheck {

// "0.1.0"
std::string_view tool_version();

}  // namespace tilecheck
