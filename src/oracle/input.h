#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "oracle/matrix.h"
#include "oracle/mismatch.h"

namespace tilecheck::oracle {

// Part of a matrix. It may be empty.
struct Block {
  Coordinate first;
  Shape shape;
};

// A matrix that a job starts with, and that a result is made from. It decides no verdict: it is
// there for a failure to show.
struct Input {
  std::string name;
  std::size_t buffer = 0;  // Its position in the job.
  ComponentType type = ComponentType::F32;
  Shape shape;
  Placement placement;
  std::function<Block(Coordinate)> part;  // That which this element of the result depends on.
};

// What the element of the result at `at` takes from the input, whose buffer starts as `bytes`.
std::vector<InputValues> values_for(const Input& input, Coordinate at, ByteSpan bytes);

// "(row 2, column 5)", or "[5]" in a vector.
std::string place_text(Shape shape, Coordinate at);

}  // namespace tilecheck::oracle
