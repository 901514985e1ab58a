#pragma once

#include <array>

#include "devices/cpu/engine/code.h"
#include "devices/cpu/linalg/operands.h"
#include "devices/cpu/linalg/scratch.h"

namespace tilecheck::cpu {

struct Wave;

// The Thread matrices that were loaded last. A network's weights are read, and put in row order,
// once for many waves.
class MatrixCache {
 public:
  // Valid until the next call.
  Matrix load(const Wave& wave, const MatrixType& type, const MatrixReference& reference);

 private:
  struct Entry {
    MatrixType type;
    MatrixReference reference;
    Scratch elements;
  };

  std::array<Entry, 16> entries_;
  std::size_t oldest_ = 0;
};

}  // namespace tilecheck::cpu
