#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "cases/shaders/memory.h"
#include "spec/limits.h"

namespace tilecheck::cases {

enum class Addend : std::uint8_t { Matrix, Vector, OuterProduct };

// Where the contenders add.
enum class Spread : std::uint8_t {
  Same,
  Overlapping,   // In three places, each the least legal step after the last.
  Neighbouring,  // In three places, each just after the end of the last.
};

enum class Amounts : std::uint8_t {
  Ordinary,
  Subnormal,
  NonFinite,  // Some are zero, infinite or NaN. A compare-and-swap loop may never end on a NaN.
};

// Contenders, which are threads, waves or groups, add amounts whose sum is exact in every order. If
// there are more of them than the dispatch has, each of those takes several turns.
struct Contention {
  Addend addend = Addend::Matrix;
  // An accumulator. A vector is one row at Thread scope.
  MatrixType type;
  Memory destination = Memory::RwBuffer;
  MatrixLayout layout = MatrixLayout::RowMajor;
  // What an outer product's vectors or a converted matrix are made of, if not of `type`'s
  // component.
  std::optional<ComponentType> source;
  std::uint32_t alignment = kMatrixAlignment;
  bool largest_group = false;

  // These do not change the shader.
  std::uint32_t contenders = 1;
  Spread spread = Spread::Same;
  std::uint32_t offset = 256;  // A larger one does, in group-shared memory.
  Amounts amounts = Amounts::Ordinary;
};

// Whether the type can count the contenders, the places do overlap if they should, and all fits.
bool is_possible(const Contention& contention);

// Adds the rules and the procedure.
Case contention_case(CaseBuilder builder, const Contention& contention);

}  // namespace tilecheck::cases
