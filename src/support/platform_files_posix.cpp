#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <charconv>
#include <csignal>
#include <ctime>
#include <system_error>

#include "support/platform_files.h"

namespace tilecheck::platform {
namespace {

namespace fs = std::filesystem;

std::FILE* as_stream(int descriptor) {
  if (descriptor < 0) return nullptr;
  std::FILE* const stream = fdopen(descriptor, "w");
  if (stream == nullptr) close(descriptor);
  return stream;
}

}  // namespace

std::optional<int> descriptor_named(const fs::path& path) {
  std::error_code missing;
  if (!fs::equivalent(path.parent_path(), "/proc/self/fd", missing)) return std::nullopt;
  const std::string name = path.filename().string();
  int number = 0;
  const auto [end, error] = std::from_chars(name.data(), name.data() + name.size(), number);
  if (error != std::errc() || end != name.data() + name.size()) return std::nullopt;
  return number;
}

std::FILE* open_descriptor(int descriptor) {
  return as_stream(fcntl(descriptor, F_DUPFD_CLOEXEC, 0));
}

bool is_stream(const fs::path& path) {
  std::error_code missing;
  return fs::is_other(path, missing);
}

std::FILE* open_existing(const fs::path& path) {
  return as_stream(open(path.c_str(), O_WRONLY | O_CLOEXEC | O_NOCTTY));
}

std::FILE* create_like(const fs::path& path, const fs::path& replaced) {
  struct stat old{};
  const bool exists = stat(replaced.c_str(), &old) == 0;
  if (exists && access(replaced.c_str(), W_OK) != 0) return nullptr;
  const int descriptor =
      open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, exists ? 0600 : 0666);
  if (descriptor >= 0 && exists) {
    // Only root may give a file away, and some file systems have neither owners nor permissions.
    [[maybe_unused]] const bool kept = fchown(descriptor, old.st_uid, old.st_gid) == 0 ||
                                       fchown(descriptor, geteuid(), old.st_gid) == 0;
    fchmod(descriptor, old.st_mode & 0777);
  }
  return as_stream(descriptor);
}

bool write_all(std::FILE* stream, std::string_view bytes) {
  sigset_t raised;
  sigset_t before;
  sigemptyset(&raised);
  sigaddset(&raised, SIGPIPE);
  sigaddset(&raised, SIGXFSZ);
  pthread_sigmask(SIG_BLOCK, &raised, &before);
  int error = 0;
  while (!bytes.empty() && error == 0) {
    const ssize_t written = write(fileno(stream), bytes.data(), bytes.size());
    if (written >= 0) bytes.remove_prefix(written);
    if (written < 0 && errno != EINTR) error = errno;
  }
  const timespec at_once{};
  if (error != 0) sigtimedwait(&raised, nullptr, &at_once);
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  errno = error;
  return error == 0;
}

bool sync(std::FILE* stream) {
  return fsync(fileno(stream)) == 0;
}

std::string identity(const fs::path& path) {
  struct stat found{};
  if (stat(path.c_str(), &found) != 0) return path.string();
  return fmt::format("{}:{}", found.st_dev, found.st_ino);
}

}  // namespace tilecheck::platform
