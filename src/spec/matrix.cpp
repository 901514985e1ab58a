#include "spec/matrix.h"

#include <fmt/core.h>

#include <array>

namespace tilecheck {
namespace {

template <typename Enum, typename... Names>
std::string_view pick(Enum value, Names... names) {
  return std::array<std::string_view, sizeof...(names)>{names...}.at(
      static_cast<std::size_t>(value));
}

}  // namespace

std::string_view name(MatrixUse use) {
  return pick(use, "a", "b", "accumulator");
}

std::string_view name(MatrixScope scope) {
  return pick(scope, "thread", "wave", "group");
}

std::string_view name(MatrixLayout layout) {
  return pick(layout, "row_major", "col_major", "mul_optimal", "mul_optimal_transpose",
              "outer_product_optimal", "outer_product_optimal_transpose");
}

std::string name(Shape shape) {
  return fmt::format("{}x{}", shape.rows, shape.columns);
}

std::string name(ProductShape shape) {
  return fmt::format("{}x{}x{}", shape.m, shape.k, shape.n);
}

std::string_view spec_name(MatrixUse use) {
  return pick(use, "A", "B", "Accumulator");
}

std::string_view spec_name(MatrixScope scope) {
  return pick(scope, "Thread", "Wave", "ThreadGroup");
}

std::string_view spec_name(MatrixLayout layout) {
  return pick(layout, "RowMajor", "ColMajor", "MulOptimal", "MulOptimalTranspose",
              "OuterProductOptimal", "OuterProductOptimalTranspose");
}

std::string describe(const MatrixType& type) {
  return fmt::format("Matrix<{}, {}, {}, {}, {}>", spec_name(type.component), type.shape.rows,
                     type.shape.columns, spec_name(type.use), spec_name(type.scope));
}

}  // namespace tilecheck
