#include "support/printable.h"

#include <fmt/core.h>

#include <array>
#include <bit>
#include <utility>

namespace tilecheck {
namespace {

bool is_printable(char32_t code) {
  const auto within = [code](char32_t first, char32_t last) {
    return code >= first && code <= last;
  };
  if (code == '\t' || code == '\n') return true;
  const bool control = code < 0x20 || within(0x7f, 0x9f);
  const bool reorders = within(0x202a, 0x202e) || within(0x2066, 0x2069);
  const bool no_character = within(0xd800, 0xdfff) || within(0xfffe, 0xffff) || code > 0x10ffff;
  return !control && !reorders && !no_character;
}

// The length in bytes of the printable character that `text` starts with, or 0.
std::size_t printable_length(std::string_view text) {
  const auto first = static_cast<unsigned char>(text.front());
  const std::size_t length = std::countl_one(first);
  if (length == 0) return is_printable(first) ? 1 : 0;
  if (length == 1 || length > 4 || length > text.size()) return 0;
  char32_t code = first & (0x7fU >> length);
  for (const char byte : text.substr(1, length - 1)) {
    if ((byte & 0xc0) != 0x80) return 0;
    code = code << 6 | (byte & 0x3f);
  }
  constexpr std::array<char32_t, 5> kSmallestOfLength = {0, 0, 0x80, 0x800, 0x10000};
  return code >= kSmallestOfLength[length] && is_printable(code) ? length : 0;
}

std::string escaped(char byte) {
  return fmt::format("\\x{:02x}", static_cast<unsigned char>(byte));
}

}  // namespace

std::string printable(std::string_view text) {
  std::string result;
  result.reserve(text.size());
  while (!text.empty()) {
    if (text.starts_with("\r\n")) text.remove_prefix(1);
    if (const std::size_t length = printable_length(text); length > 0) {
      result += text.substr(0, length);
      text.remove_prefix(length);
    } else {
      result += escaped(text.front());
      text.remove_prefix(1);
    }
  }
  return result;
}

std::string one_line(std::string_view text) {
  std::string result = printable(text);
  // The last two are Unicode's line and paragraph separators.
  for (const std::string_view line_end : {"\n", "\xe2\x80\xa8", "\xe2\x80\xa9"}) {
    const std::string rest = std::exchange(result, {});
    std::size_t from = 0;
    for (std::size_t at = 0; (at = rest.find(line_end, from)) != std::string::npos;) {
      result.append(rest, from, at - from);
      for (const char byte : line_end) result += escaped(byte);
      from = at + line_end.size();
    }
    result.append(rest, from);
  }
  return result;
}

}  // namespace tilecheck
