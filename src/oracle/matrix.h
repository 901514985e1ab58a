#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "oracle/encoding.h"
#include "spec/matrix.h"

namespace tilecheck::oracle {

// Typed values, row by row. A vector is one row, and the vectors of many threads are a row each.
struct Matrix {
  ComponentType type = ComponentType::F32;
  Shape shape;
  std::vector<Bits> bits;

  Bits bits_at(Coordinate at) const { return bits[at.row * shape.columns + at.column]; }
  Number at(Coordinate at) const { return decode(type, bits_at(at)); }
  // Throws CaseError unless the type holds the value.
  void set(Coordinate at, const Number& value);
};

// These throw CaseError unless the type holds every value.
Matrix matrix_of(ComponentType type, Shape shape, const std::function<Number(Coordinate)>& value);
Matrix matrix_of(ComponentType type, Shape shape, const std::vector<Number>& values);
Matrix filled(ComponentType type, Shape shape, const Number& value);
Matrix retyped(const Matrix& matrix, ComponentType type);

Matrix transposed(const Matrix& matrix);
Matrix block(const Matrix& matrix, Coordinate first, Shape shape);
// `rows` copies of a vector.
Matrix repeated(const Matrix& vector, std::uint32_t rows);

// Where a matrix lies in memory. Offset and stride are bytes, and the layout is not an optimal one.
struct Placement {
  std::uint64_t offset = 0;
  std::uint32_t stride = 0;
  MatrixLayout layout = MatrixLayout::RowMajor;
};

std::uint64_t address(ComponentType type, const Placement& placement, Coordinate at);
// One past the last byte of the last element.
std::uint64_t end_address(ComponentType type, const Placement& placement, Shape shape);

void write_matrix(std::span<std::uint8_t> bytes, const Placement& placement, const Matrix& matrix);
Matrix read_matrix(ByteSpan bytes, const Placement& placement, ComponentType type, Shape shape);

// Row by row.
template <typename Visit>
void for_each_coordinate(Shape shape, const Visit& visit) {
  for (std::uint32_t row = 0; row < shape.rows; ++row) {
    for (std::uint32_t column = 0; column < shape.columns; ++column) visit(Coordinate{row, column});
  }
}

}  // namespace tilecheck::oracle
