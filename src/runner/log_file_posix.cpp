#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <system_error>

#include "runner/log_file.h"
#include "support/error.h"

namespace tilecheck::runner {

LogFile::LogFile(std::filesystem::path path)
    : path_(std::move(path)),
      handle_(open(path_.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666)) {
  if (handle_ < 0) fail();
  // A limit on file sizes is then an error to report, like a full disk.
  std::signal(SIGXFSZ, SIG_IGN);
  // Some network file systems have no locks, which is no reason to refuse them.
  if (flock(static_cast<int>(handle_), LOCK_EX | LOCK_NB) < 0 && errno == EWOULDBLOCK) {
    close(static_cast<int>(handle_));
    throw Unavailable(fmt::format("another run is writing to {}", path_.parent_path().string()));
  }
}

LogFile::~LogFile() {
  close(static_cast<int>(handle_));
}

void LogFile::fail() const {
  const std::string cause = std::generic_category().message(errno);
  throw Unavailable(fmt::format("cannot write {}: {}", path_.string(), cause));
}

void LogFile::truncate(std::uint64_t size) {
  if (ftruncate(static_cast<int>(handle_), static_cast<off_t>(size)) < 0) fail();
}

void LogFile::append(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = write(static_cast<int>(handle_), bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) fail();
    if (written > 0) bytes.remove_prefix(written);
  }
}

void LogFile::sync() {
  if (fsync(static_cast<int>(handle_)) < 0) fail();
}

}  // namespace tilecheck::runner
