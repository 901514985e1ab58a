#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace tilecheck::pipeline {

// As much of Python's literals as the header of a .npy file uses.
struct PythonLiteral {
  enum class Kind : std::uint8_t { Word, String, Sequence, Dictionary };

  Kind kind = Kind::Word;
  std::string text;  // Of a word, such as 12 or True, or of a string, still escaped.
  std::vector<PythonLiteral> items;  // A dictionary's alternate between key and value.
};

// Reads the literal that `text` starts with. Throws InputError with the cause alone.
PythonLiteral read_python_literal(std::string_view text);

}  // namespace tilecheck::pipeline
