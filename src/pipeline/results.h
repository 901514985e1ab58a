#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "pipeline/figures.h"
#include "pipeline/outputs.h"

namespace tilecheck::pipeline {

// Buffers of different sizes give one with only its buffer and its rule.
struct Mismatch {
  std::string buffer;
  std::string rule;
  std::uint64_t wrong = 0;
  std::uint64_t total = 0;
  std::vector<Element> first;
  // An element that lists its alternatives has no one expected value, and counts as equal in these.
  Figures figures;
};

// None if the result passes.
std::optional<Mismatch> judge(const Result& result, const Outputs& outputs);

}  // namespace tilecheck::pipeline
