#include "pipeline/python_literal.h"

#include <algorithm>

#include "pipeline/limits.h"
#include "support/error.h"

namespace tilecheck::pipeline {
namespace {

using Kind = PythonLiteral::Kind;

[[noreturn]] void refuse() {
  throw InputError("its header is malformed");
}

// Skips blanks and separators, and gives the letter after them.
char next_letter(std::string_view& text) {
  text.remove_prefix(std::min(text.size(), text.find_first_not_of(" \t\r\n,:")));
  if (text.empty()) refuse();
  return text.front();
}

PythonLiteral take_string(std::string_view& text) {
  std::size_t end = 1;
  while (end < text.size() && text[end] != text.front()) end += text[end] == '\\' ? 2 : 1;
  if (end >= text.size()) refuse();
  PythonLiteral string{Kind::String, std::string(text.substr(1, end - 1))};
  text.remove_prefix(end + 1);
  return string;
}

PythonLiteral take(std::string_view& text, std::uint32_t depth) {
  constexpr std::string_view kOpening = "([{";
  constexpr std::string_view kClosing = ")]}";
  const char first = next_letter(text);
  if (first == '\'' || first == '"') return take_string(text);
  const std::size_t bracket = kOpening.find(first);
  if (bracket == std::string_view::npos) {
    const std::string_view word = text.substr(0, text.find_first_of(" \t\r\n,:)]}'\""));
    if (word.empty()) refuse();
    text.remove_prefix(word.size());
    // Python 2 put a letter before a string of Unicode, and after a long integer.
    if (word == "u" && text.starts_with('\'')) return take_string(text);
    return {Kind::Word, std::string(word.substr(0, word.find('L')))};
  }
  if (depth > kMaxNesting) refuse();
  PythonLiteral group{first == '{' ? Kind::Dictionary : Kind::Sequence};
  text.remove_prefix(1);
  while (next_letter(text) != kClosing[bracket]) group.items.push_back(take(text, depth + 1));
  text.remove_prefix(1);
  if (group.kind == Kind::Dictionary && group.items.size() % 2 != 0) refuse();
  return group;
}

}  // namespace

PythonLiteral read_python_literal(std::string_view text) {
  return take(text, 0);
}

}  // namespace tilecheck::pipeline
