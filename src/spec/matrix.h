#pragma once

#include <compare>
#include <cstdint>
#include <string>
#include <string_view>

#include "spec/component_type.h"

namespace tilecheck {

// The values of these three are DXIL's.
enum class MatrixUse : std::uint8_t { A, B, Accumulator };
enum class MatrixScope : std::uint8_t { Thread, Wave, ThreadGroup };
enum class MatrixLayout : std::uint8_t {
  RowMajor,
  ColMajor,
  MulOptimal,
  MulOptimalTranspose,
  OuterProductOptimal,
  OuterProductOptimalTranspose,
};

constexpr bool is_optimal(MatrixLayout layout) {
  return layout != MatrixLayout::RowMajor && layout != MatrixLayout::ColMajor;
}

constexpr bool is_transposed(MatrixLayout layout) {
  return layout == MatrixLayout::MulOptimalTranspose ||
         layout == MatrixLayout::OuterProductOptimalTranspose;
}

// The layout that a transposing load's data was converted to; any other layout is itself.
constexpr MatrixLayout stored_layout(MatrixLayout layout) {
  using enum MatrixLayout;
  if (layout == MulOptimalTranspose) return MulOptimal;
  return layout == OuterProductOptimalTranspose ? OuterProductOptimal : layout;
}

struct Shape {
  std::uint32_t rows = 0;
  std::uint32_t columns = 0;

  constexpr std::uint32_t elements() const { return rows * columns; }
  constexpr Shape transposed() const { return {columns, rows}; }
  auto operator<=>(const Shape&) const = default;
};

// MxK times KxN gives MxN.
struct ProductShape {
  std::uint32_t m = 0;
  std::uint32_t k = 0;
  std::uint32_t n = 0;

  constexpr Shape a() const { return {m, k}; }
  constexpr Shape b() const { return {k, n}; }
  constexpr Shape accumulator() const { return {m, n}; }
  auto operator<=>(const ProductShape&) const = default;
};

struct Coordinate {
  std::uint32_t row = 0;
  std::uint32_t column = 0;

  auto operator<=>(const Coordinate&) const = default;
};

struct MatrixType {
  ComponentType component = ComponentType::F32;
  Shape shape;
  MatrixUse use = MatrixUse::A;
  MatrixScope scope = MatrixScope::Wave;

  auto operator<=>(const MatrixType&) const = default;
};

// `length` counts elements. A vector of a type that is not native is packed into 32-bit words,
// lowest byte first and padded with zeros.
struct VectorType {
  ComponentType component = ComponentType::F32;
  std::uint32_t length = 0;

  constexpr std::uint32_t scalars() const {
    return (length + elements_per_scalar(component) - 1) / elements_per_scalar(component);
  }
  auto operator<=>(const VectorType&) const = default;
};

// What a group-shared load, store or accumulation means. The DXIL is the same under both.
enum class GroupSharedRules : std::uint8_t {
  Current,  // Offset and stride count the matrix's elements, and integer arrays hold its bits.
  Preview,  // They count the array's elements. docs/dxil.md says what the array then holds.
};

// As in case names and files: "accumulator", "group", "mul_optimal", "16x8", "16x32x8" (MxKxN).
std::string_view name(MatrixUse use);
std::string_view name(MatrixScope scope);
std::string_view name(MatrixLayout layout);
std::string name(Shape shape);
std::string name(ProductShape shape);

// As in dx::linalg and in messages: "Accumulator", "ThreadGroup", "MulOptimal".
std::string_view spec_name(MatrixUse use);
std::string_view spec_name(MatrixScope scope);
std::string_view spec_name(MatrixLayout layout);

// "Matrix<F16, 16, 8, A, Wave>"
std::string describe(const MatrixType& type);

}  // namespace tilecheck
