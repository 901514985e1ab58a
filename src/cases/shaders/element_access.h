#pragma once

#include <cstdint>

#include "cases/data/moved_values.h"
#include "cases/framework/plan.h"

// Shaders that reach a matrix's elements by index. They hold under any map from threads to
// elements, also one with unequal lengths or with elements that several threads hold.
namespace tilecheck::cases {

struct ElementAccess {
  MatrixType type;
  MatrixLayout layout = MatrixLayout::RowMajor;
  Values values = Values::Distinct;
  std::uint32_t waves = 1;  // In a group, each with its own matrix. It is 1 at ThreadGroup scope.
  std::uint32_t groups = 1;
};

// Each thread writes what Get gives to where GetCoordinate says, with a scalar store.
void plan_get(Plan& plan, const ElementAccess& test);
// Two passes each Set half of a copy's elements, to values that a scalar load finds by coordinate.
void plan_set(Plan& plan, const ElementAccess& test);

}  // namespace tilecheck::cases
