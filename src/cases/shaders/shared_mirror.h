#pragma once

#include <cstdint>

#include "cases/framework/plan.h"

namespace tilecheck::cases {

struct SharedForm {
  bool packed = false;  // An array of uint8_t4_packed. A type that is not native always has one.
  std::uint32_t width = 1;  // Above 1, an array of vectors.
};

// A group-shared array that stands for a region's whole buffer, guards included. It is copied
// scalar by scalar, so that what LinAlg does to it is checked without LinAlg.
class SharedMirror {
 public:
  // Declares the array, fills it from the buffer, and ends with a barrier.
  SharedMirror(Plan& plan, const Region& region, SharedForm form = {});

  kernel::SharedId array() const { return array_; }
  // Of the region's matrix, counted in its elements.
  kernel::Place place(const Expr& index = 0) const;
  // A barrier, then the copy back. Only one group may do this.
  void write_back() const;

 private:
  Plan& plan_;
  Region region_;
  ComponentType scalar_ = ComponentType::U32;
  std::uint32_t scalars_ = 0;
  kernel::SharedId array_{};
};

}  // namespace tilecheck::cases
