#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "spec/matrix.h"

namespace tilecheck::oracle {

// Values are already text, so that a report needs no arithmetic.
struct Difference {
  std::string place;     // "(row 2, column 5)", "[3]", or "byte 132" outside any result.
  std::string expected;  // "3336 (0x00000d08)", or the set or interval that is accepted.
  std::string actual;
};

// One result, or the bytes around the results of one buffer, that no legal device could give.
struct Mismatch {
  std::string buffer;
  std::string rule;  // The rule that was broken, as a sentence.
  std::uint64_t wrong = 0;
  std::uint64_t total = 0;
  std::vector<Difference> first;
  // For a heat map: one flag per element, row by row. Empty for bytes outside a result.
  Shape shape;
  std::vector<bool> wrong_elements;
};

}  // namespace tilecheck::oracle
