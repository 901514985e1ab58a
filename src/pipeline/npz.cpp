// The offsets are those of PKWARE's APPNOTE.TXT, sections 4.3 and 4.5.3.

#include "pipeline/npz.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <string_view>

#include "pipeline/limits.h"
#include "support/error.h"

namespace tilecheck::pipeline {
namespace {

[[noreturn]] void refuse_as_damaged() {
  throw InputError("it is a ZIP archive that is damaged or cut short");
}

std::string_view slice(std::string_view bytes, std::size_t at, std::size_t size) {
  if (at > bytes.size() || size > bytes.size() - at) refuse_as_damaged();
  return bytes.substr(at, size);
}

std::uint64_t number(std::string_view bytes, std::size_t at, std::size_t size) {
  std::uint64_t value = 0;
  std::memcpy(&value, slice(bytes, at, size).data(), size);
  return value;
}

std::string read_at(const FilePart& archive, std::uint64_t offset, std::uint64_t size,
                    std::string_view signature = {}) {
  if (offset > archive.size || size > archive.size - offset) refuse_as_damaged();
  std::string bytes = PartReader({archive.path, offset, size}).read_text(size);
  if (size > 0 && !bytes.starts_with(signature)) refuse_as_damaged();
  return bytes;
}

std::string read_directory(const FilePart& archive) {
  constexpr std::size_t kLocatorBytes = 20;
  constexpr std::uint64_t kLongestEnd = kLocatorBytes + 22 + 65535;  // It may have a comment.
  const std::uint64_t length = std::min(archive.size, kLongestEnd);
  const std::string tail = read_at(archive, archive.size - length, length);
  const std::size_t end = tail.rfind("PK\5\6");
  if (end == std::string::npos) refuse_as_damaged();
  std::uint64_t size = number(tail, end + 12, 4);
  std::uint64_t offset = number(tail, end + 16, 4);
  if (end >= kLocatorBytes && slice(tail, end - kLocatorBytes, 4) == "PK\6\7") {
    const std::string end64 =
        read_at(archive, number(tail, end - kLocatorBytes + 8, 8), 56, "PK\6\6");
    size = number(end64, 40, 8);
    offset = number(end64, 48, 8);
  }
  if (size > kMaxFileBytes) {
    throw InputError(
        fmt::format("its list of arrays is larger than the limit of {} bytes", kMaxFileBytes));
  }
  return read_at(archive, offset, size, "PK\1\2");
}

// The 64-bit numbers that stand in for those of an entry that did not fit.
std::string_view wide_numbers(std::string_view extra) {
  while (extra.size() >= 4) {
    const std::string_view data = slice(extra, 4, number(extra, 2, 2));
    if (number(extra, 0, 2) == 1) return data;
    extra.remove_prefix(4 + data.size());
  }
  return {};
}

FilePart read_member(const FilePart& archive, std::string_view entry, std::string_view extra) {
  constexpr std::uint64_t kStored = 0;
  constexpr std::uint64_t kDeflated = 8;
  constexpr std::uint64_t kBestRatio = 1032;  // That deflating can reach.
  constexpr std::size_t kLocalHeaderBytes = 30;
  const std::uint64_t method = number(entry, 10, 2);
  if ((number(entry, 8, 2) & 1) != 0 || (method != kStored && method != kDeflated)) {
    throw InputError("it is encrypted, or compressed in a way that numpy.savez_compressed is not");
  }
  std::string_view wide = wide_numbers(extra);
  const auto field = [&](std::size_t at) {
    if (const std::uint64_t narrow = number(entry, at, 4); narrow != UINT32_MAX) return narrow;
    const std::uint64_t value = number(wide, 0, 8);
    wide.remove_prefix(8);
    return value;
  };
  const std::uint64_t size = field(24);
  const std::uint64_t packed_size = field(20);
  const std::uint64_t start = field(42);
  if (packed_size > archive.size || size > packed_size * (method == kStored ? 1 : kBestRatio)) {
    refuse_as_damaged();
  }
  const std::string local = read_at(archive, start, kLocalHeaderBytes, "PK\3\4");
  return {.path = archive.path,
          .offset = start + kLocalHeaderBytes + number(local, 26, 2) + number(local, 28, 2),
          .size = size,
          .deflated = method == kDeflated,
          .checksum = static_cast<std::uint32_t>(number(entry, 16, 4))};
}

}  // namespace

std::map<std::string, FilePart> list_npz(const FilePart& archive) {
  constexpr std::size_t kEntryBytes = 46;
  constexpr std::string_view kSuffix = ".npy";
  const std::string directory = read_directory(archive);
  std::map<std::string, FilePart> arrays;
  for (std::size_t at = 0; at < directory.size();) {
    const std::string_view entry = slice(directory, at, kEntryBytes);
    const std::string_view name = slice(directory, at + kEntryBytes, number(entry, 28, 2));
    const std::string_view extra =
        slice(directory, at + kEntryBytes + name.size(), number(entry, 30, 2));
    at += kEntryBytes + name.size() + extra.size() + number(entry, 32, 2);
    if (!name.ends_with(kSuffix)) continue;
    arrays[std::string(name.substr(0, name.size() - kSuffix.size()))] =
        read_member(archive, entry, extra);
  }
  if (arrays.empty()) {
    throw InputError(
        "it is a ZIP archive with no NumPy array in it, as PyTorch's files and spreadsheets are; "
        "save the values with numpy.save");
  }
  return arrays;
}

}  // namespace tilecheck::pipeline
