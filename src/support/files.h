#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

#include "support/bytes.h"

namespace tilecheck {

// Both throw InputError, naming the file, if it cannot be read or is larger than `limit` bytes.
Bytes read_file(const std::filesystem::path& path, std::uint64_t limit);
// Drops a UTF-8 byte-order mark, and refuses UTF-16 by name.
std::string read_text_file(const std::filesystem::path& path, std::uint64_t limit);
// Ends with LF each line that ends with CR alone.
std::string with_line_feeds(std::string text);

// Both write the file whole or not at all, as OutputFile does, and throw Unavailable.
void write_file(const std::filesystem::path& path, ByteSpan bytes);
void write_text_file(const std::filesystem::path& path, std::string_view text);

}  // namespace tilecheck
