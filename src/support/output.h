#pragma once

#include <cstdio>
#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <system_error>

#include "support/bytes.h"

namespace tilecheck {

// A file that is written whole or not at all. The bytes go to a draft beside it, which takes its
// place on commit() and is otherwise removed. A file that is replaced keeps its permissions, and a
// symbolic link keeps pointing to it. What cannot be replaced is written to as it is: a pipe, a
// device, or /dev/stdout. Every failure throws Unavailable, naming the file and the cause.
class OutputFile {
 public:
  explicit OutputFile(std::filesystem::path path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  void write(std::string_view text);
  void write(ByteSpan bytes);
  // What was written then survives the loss of the machine.
  void sync();
  // A full disk shows here at the latest. So of files that belong together, close all and then
  // commit all.
  void close();
  // Closes the file first, if need be.
  void commit();

 private:
  void open_draft();
  void flush();
  void send(std::string_view bytes);
  [[noreturn]] void fail(std::error_code cause) const;

  std::filesystem::path path_;
  std::filesystem::path target_;  // Where the links of `path_` lead.
  std::filesystem::path draft_;   // Empty if there is none to remove.
  std::FILE* stream_ = nullptr;
  std::string pending_;
};

// Whether an OutputFile at this path would take the place of a file that is there now.
bool would_replace(const std::filesystem::path& path);

// Keeps a command from replacing a file that it reads, or from writing one file twice, under
// whatever names. Tell it of every file before the first is written. A role is what a message calls
// the file: "the baseline", "--html". Both methods throw InputError on a clash. Pipes and devices
// never clash.
class FileGuard {
 public:
  void reads(const std::filesystem::path& path, std::string_view role);
  void writes(const std::filesystem::path& path, std::string_view role);

 private:
  struct Use {
    std::filesystem::path path;
    std::string role;
    bool writes = false;
  };

  void add(const Use& use);

  std::map<std::string, Use> by_identity_;
};

}  // namespace tilecheck
