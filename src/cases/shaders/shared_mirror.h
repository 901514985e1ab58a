#pragma once

#include <cstdint>
#include <optional>

#include "cases/framework/plan.h"

namespace tilecheck::cases {

// A group-shared array that stands for a region's whole buffer, guards included. It is copied
// scalar by scalar, so that what LinAlg does to it is checked without LinAlg.
class SharedMirror {
 public:
  // Declares the array, fills it from the buffer, and ends with a barrier. `scalar` and `width` are
  // those of a kernel::SharedArray.
  SharedMirror(Plan& plan, const Region& region, std::optional<ComponentType> scalar,
               std::uint32_t width);
  // An array of the region's own scalars, or a packed one if its type is not native.
  SharedMirror(Plan& plan, const Region& region);

  kernel::SharedId array() const { return array_; }
  // Of the region's matrix, counted in its elements.
  kernel::Place place(const Expr& index = 0) const;
  // A barrier, then the copy back. Only one group may do this.
  void write_back() const;

 private:
  Plan& plan_;
  Region region_;
  ComponentType scalar_;
  std::uint32_t scalars_;
  kernel::SharedId array_{};
};

}  // namespace tilecheck::cases
