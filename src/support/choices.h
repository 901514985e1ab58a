#pragma once

#include <span>
#include <string>
#include <string_view>

namespace tilecheck {

// The few choices that are closest to `given`, as "a, b or c". Empty if there are no choices.
std::string nearest_choices(std::string_view given, std::span<const std::string> choices);

// "unknown fault 'x'; did you mean a, b or c?"
std::string unknown_choice(std::string_view what, std::string_view given,
                           std::span<const std::string> choices);

}  // namespace tilecheck
