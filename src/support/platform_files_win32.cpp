#include <fcntl.h>
#include <io.h>
#include <sys/stat.h>
#include <windows.h>

#include <cerrno>

#include "support/platform_files.h"

namespace tilecheck::platform {
namespace {

namespace fs = std::filesystem;

constexpr int kWriting = _O_WRONLY | _O_BINARY | _O_NOINHERIT;

std::FILE* as_stream(int descriptor) {
  if (descriptor < 0) return nullptr;
  std::FILE* const stream = _fdopen(descriptor, "wb");
  if (stream == nullptr) _close(descriptor);
  return stream;
}

}  // namespace

std::optional<int> descriptor_named(const fs::path& /*path*/) {
  return std::nullopt;
}

std::FILE* open_descriptor(int descriptor) {
  return as_stream(_dup(descriptor));
}

bool is_stream(const fs::path& path) {
  // NUL, CON and named pipes all have their full names in the namespace of devices.
  std::wstring full(MAX_PATH, L'\0');
  GetFullPathNameW(path.c_str(), MAX_PATH, full.data(), nullptr);
  return full.starts_with(LR"(\\.\)");
}

std::FILE* open_existing(const fs::path& path) {
  return as_stream(_wopen(path.c_str(), kWriting));
}

std::FILE* create_like(const fs::path& path, const fs::path& replaced) {
  constexpr int kMayWrite = 2;
  if (_waccess(replaced.c_str(), kMayWrite) != 0 && errno == EACCES) return nullptr;
  return as_stream(_wopen(path.c_str(), kWriting | _O_CREAT | _O_EXCL, _S_IREAD | _S_IWRITE));
}

bool write_all(std::FILE* stream, std::string_view bytes) {
  return std::fwrite(bytes.data(), 1, bytes.size(), stream) == bytes.size() &&
         std::fflush(stream) == 0;
}

bool sync(std::FILE* stream) {
  return _commit(_fileno(stream)) == 0;
}

std::string identity(const fs::path& path) {
  std::wstring name = fs::path(path).make_preferred().wstring();
  CharLowerBuffW(name.data(), static_cast<DWORD>(name.size()));
  return fs::path(name).string();
}

}  // namespace tilecheck::platform
