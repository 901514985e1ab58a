#pragma once

#include <cstdio>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

// What output.cpp needs of the operating system. A failure gives null or false, and sets errno.
namespace tilecheck::platform {

// The descriptor that a name such as /dev/fd/1 stands for.
std::optional<int> descriptor_named(const std::filesystem::path& path);

// Shares its position with the descriptor, so that neither overwrites what the other wrote.
std::FILE* open_descriptor(int descriptor);

// Whether it is a pipe or a device, which has no content to replace.
bool is_stream(const std::filesystem::path& path);
std::FILE* open_existing(const std::filesystem::path& path);

// A new file that is to take the place of `replaced`. If that exists, it must be writable, and
// gives the new file its permissions and, where that is allowed, its owner.
std::FILE* create_like(const std::filesystem::path& path, const std::filesystem::path& replaced);

// Unbuffered. A closed pipe and a limit on file sizes are errors, and raise no signal.
bool write_all(std::FILE* stream, std::string_view bytes);

bool sync(std::FILE* stream);

// The same text for every name of one file. `path` is absolute, has no links, and need not exist.
std::string identity(const std::filesystem::path& path);

}  // namespace tilecheck::platform
