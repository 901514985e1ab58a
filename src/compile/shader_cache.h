#pragma once

#include <optional>
#include <string_view>

#include "support/bytes.h"

// Compiled shaders, kept between runs in the user's cache folder. Any number of processes may use
// it at once. It only saves time: a damaged entry is a miss, and one that cannot be written is
// dropped.
namespace tilecheck::compile {

// `key` is everything that decides the compiler's output.
std::optional<Bytes> find_cached(std::string_view key);
void add_to_cache(std::string_view key, ByteSpan compiled);

}  // namespace tilecheck::compile
