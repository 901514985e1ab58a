#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "spec/matrix.h"

// Values are already text here, so that a report needs no arithmetic.
namespace tilecheck::oracle {

struct Difference {
  std::string place;     // "(row 2, column 5)", "Out[3]", or "byte 132" outside any result.
  std::string expected;  // "3336 (0x00000d08)", or the set or interval that is accepted.
  std::string actual;
};

struct NotFinite {
  std::uint64_t nans = 0;
  std::uint64_t infinities = 0;
};

// How two lists of elements of one type differ.
struct Figures {
  std::uint64_t total = 0;
  std::uint64_t differing = 0;  // In any bit.
  // Of the absolute differences, over all the elements that are finite in both.
  double largest_error = 0;
  double rms_error = 0;
  // The first where a NaN or an infinity meets something else, or else that of the largest error.
  std::optional<Difference> worst;
  NotFinite actual;
  NotFinite expected;
};

// One element of an input, or a run of them along a row or a column.
struct InputValues {
  std::string place;  // "a[2] row 3 (F16, from byte 1280)"
  std::vector<std::string> values;
};

// One result, or the bytes around the results of one buffer, that no legal device could give.
struct Mismatch {
  std::string buffer;
  std::string rule;  // The rule that was broken.
  std::uint64_t wrong = 0;
  std::uint64_t total = 0;
  std::vector<Difference> first;
  // For a heat map: one flag per element, row by row. Empty for bytes outside a result.
  Shape shape;
  std::vector<bool> wrong_elements;
  // An element with several legal values is measured against the nearest.
  std::optional<Figures> figures;
  std::vector<InputValues> inputs;  // Of the first wrong element.
};

}  // namespace tilecheck::oracle
