#include <fmt/core.h>
#include <windows.h>

#include <bit>
#include <system_error>

#include "runner/log_file.h"
#include "support/error.h"

namespace tilecheck::runner {
namespace {

HANDLE as_handle(std::intptr_t handle) {
  return std::bit_cast<HANDLE>(handle);
}

}  // namespace

LogFile::LogFile(std::filesystem::path path)
    : path_(std::move(path)),
      handle_(reinterpret_cast<std::intptr_t>(CreateFileW(path_.c_str(), GENERIC_WRITE,
                                                          FILE_SHARE_READ, nullptr, OPEN_ALWAYS,
                                                          FILE_ATTRIBUTE_NORMAL, nullptr))) {
  if (as_handle(handle_) == INVALID_HANDLE_VALUE) {
    if (GetLastError() != ERROR_SHARING_VIOLATION) fail();
    throw Unavailable(fmt::format("another run is writing to {}", path_.parent_path().string()));
  }
  SetFilePointerEx(as_handle(handle_), {}, nullptr, FILE_END);
}

LogFile::~LogFile() {
  CloseHandle(as_handle(handle_));
}

void LogFile::fail() const {
  const std::string cause = std::system_category().message(static_cast<int>(GetLastError()));
  throw Unavailable(fmt::format("cannot write {}: {}", path_.string(), cause));
}

void LogFile::truncate(std::uint64_t size) {
  LARGE_INTEGER end{};
  end.QuadPart = static_cast<LONGLONG>(size);
  if (!SetFilePointerEx(as_handle(handle_), end, nullptr, FILE_BEGIN) ||
      !SetEndOfFile(as_handle(handle_))) {
    fail();
  }
}

void LogFile::append(std::string_view bytes) {
  while (!bytes.empty()) {
    DWORD written = 0;
    if (!WriteFile(as_handle(handle_), bytes.data(), static_cast<DWORD>(bytes.size()), &written,
                   nullptr)) {
      fail();
    }
    bytes.remove_prefix(written);
  }
}

void LogFile::sync() {
  if (!FlushFileBuffers(as_handle(handle_))) fail();
}

}  // namespace tilecheck::runner
