#pragma once

#include <cstdint>
#include <filesystem>
#include <string_view>

namespace tilecheck::runner {

// A file that is only appended to, by one process at a time. Nothing is buffered, so what was
// appended survives kill -9. Every failure throws Unavailable, naming the file and the cause.
class LogFile {
 public:
  // Creates it if need be. Fails if another process has it open.
  explicit LogFile(std::filesystem::path path);
  LogFile(const LogFile&) = delete;
  LogFile& operator=(const LogFile&) = delete;
  ~LogFile();

  void truncate(std::uint64_t size);
  void append(std::string_view bytes);
  // What was appended then survives the loss of the machine too.
  void sync();

 private:
  [[noreturn]] void fail() const;

  std::filesystem::path path_;
  std::intptr_t handle_ = 0;
};

}  // namespace tilecheck::runner
