#include "support/files.h"

#include <fmt/core.h>

#include <array>
#include <cerrno>
#include <fstream>
#include <system_error>

#include "support/error.h"

namespace tilecheck {
namespace {

std::string last_error() {
  return std::generic_category().message(errno);
}

template <typename Content>
Content read_whole(const std::filesystem::path& path, std::uint64_t limit) {
  const auto refuse = [&](std::string_view cause) {
    return InputError(fmt::format("cannot read {}: {}", path.string(), cause));
  };
  const auto check_size = [&](std::uint64_t size) {
    if (size > limit) throw refuse(fmt::format("it is larger than the limit of {} bytes", limit));
  };
  std::ifstream file(path, std::ios::binary);
  if (!file) throw refuse(last_error());

  Content content;
  std::error_code no_size;  // A pipe has none.
  if (const std::uint64_t size = std::filesystem::file_size(path, no_size); !no_size) {
    check_size(size);
    content.reserve(size);
  }
  std::array<char, 65536> chunk{};
  while (file.read(chunk.data(), chunk.size()) || file.gcount() > 0) {
    content.insert(content.end(), chunk.begin(), chunk.begin() + file.gcount());
    check_size(content.size());
  }
  if (file.bad()) throw refuse(last_error());
  return content;
}

}  // namespace

Bytes read_file(const std::filesystem::path& path, std::uint64_t limit) {
  return read_whole<Bytes>(path, limit);
}

std::string read_text_file(const std::filesystem::path& path, std::uint64_t limit) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  auto text = read_whole<std::string>(path, limit);
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) {
    throw InputError(fmt::format("{} is saved as UTF-16; save it as UTF-8", path.string()));
  }
  if (text.starts_with(kByteOrderMark)) text.erase(0, kByteOrderMark.size());
  return text;
}

void write_text_file(const std::filesystem::path& path, std::string_view text) {
  std::ofstream file(path, std::ios::binary);
  file << text;
  file.close();
  if (!file) throw Unavailable(fmt::format("cannot write {}: {}", path.string(), last_error()));
}

void write_file(const std::filesystem::path& path, ByteSpan bytes) {
  write_text_file(path, {reinterpret_cast<const char*>(bytes.data()), bytes.size()});
}

}  // namespace tilecheck
