#pragma once

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <optional>
#include <string>
#include <string_view>

namespace tilecheck {

// Reads a regular file as read_text_file does, but holds only one line of it.
class LineReader {
 public:
  LineReader(std::filesystem::path path, std::uint64_t limit);

  // Without its LF or CRLF, and valid until the next call. None at the end of the file.
  std::optional<std::string_view> next();
  bool line_had_an_end() const { return !file_.eof(); }

 private:
  std::filesystem::path path_;
  std::ifstream file_;
  std::string line_;
  bool at_start_ = true;
};

}  // namespace tilecheck
