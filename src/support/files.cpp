#include "support/files.h"

#include <fmt/core.h>

#include <array>
#include <cerrno>
#include <fstream>
#include <system_error>
#include <utility>

#include "support/error.h"
#include "support/line_reader.h"
#include "support/output.h"
#include "support/printable.h"
#include "support/shortage.h"

namespace tilecheck {
namespace {

[[noreturn]] void fail_to_read(const std::filesystem::path& path) {
  const std::error_code cause(errno, std::generic_category());
  const std::string text =
      fmt::format("cannot read {}: {}", one_line(path.string()), cause.message());
  if (is_shortage(cause)) throw Unavailable(text);
  throw InputError(text);
}

void check_size(const std::filesystem::path& path, std::uint64_t size, std::uint64_t limit) {
  if (size <= limit) return;
  throw InputError(
      fmt::format("cannot read {}: it is larger than the limit of {} bytes", path.string(), limit));
}

void drop_byte_order_mark(std::string& text, const std::filesystem::path& path) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) {
    throw InputError(fmt::format("{} is saved as UTF-16; save it as UTF-8", path.string()));
  }
  if (text.starts_with(kByteOrderMark)) text.erase(0, kByteOrderMark.size());
}

template <typename Content>
Content read_whole(const std::filesystem::path& path, std::uint64_t limit) {
  std::ifstream file(path, std::ios::binary);
  if (!file) fail_to_read(path);

  Content content;
  std::error_code no_size;  // A pipe has none.
  if (const std::uint64_t size = std::filesystem::file_size(path, no_size); !no_size) {
    check_size(path, size, limit);
    content.reserve(size);
  }
  std::array<char, 65536> chunk{};
  while (file.read(chunk.data(), chunk.size()) || file.gcount() > 0) {
    content.insert(content.end(), chunk.begin(), chunk.begin() + file.gcount());
    check_size(path, content.size(), limit);
  }
  if (file.bad()) fail_to_read(path);
  return content;
}

}  // namespace

Bytes read_file(const std::filesystem::path& path, std::uint64_t limit) {
  return read_whole<Bytes>(path, limit);
}

std::string read_text_file(const std::filesystem::path& path, std::uint64_t limit) {
  auto text = read_whole<std::string>(path, limit);
  drop_byte_order_mark(text, path);
  return text;
}

std::string with_line_feeds(std::string text) {
  for (std::size_t at = text.find('\r'); at != std::string::npos; at = text.find('\r', at + 1)) {
    if (text[at + 1] != '\n') text[at] = '\n';
  }
  return text;
}

LineReader::LineReader(std::filesystem::path path, std::uint64_t limit)
    : path_(std::move(path)), file_(path_, std::ios::binary) {
  if (!file_) fail_to_read(path_);
  // Otherwise the stream would swallow a failed allocation.
  file_.exceptions(std::ios::badbit);
  check_size(path_, std::filesystem::file_size(path_), limit);
}

std::optional<std::string_view> LineReader::next() {
  if (!std::getline(file_, line_)) return std::nullopt;
  if (std::exchange(at_start_, false)) drop_byte_order_mark(line_, path_);
  if (line_.ends_with('\r')) line_.pop_back();
  return line_;
}

void write_text_file(const std::filesystem::path& path, std::string_view text) {
  OutputFile file(path);
  file.write(text);
  file.commit();
}

void write_file(const std::filesystem::path& path, ByteSpan bytes) {
  write_text_file(path, {reinterpret_cast<const char*>(bytes.data()), bytes.size()});
}

}  // namespace tilecheck
