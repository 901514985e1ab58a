#include "oracle/matrix.h"

#include <fmt/core.h>

#include "oracle/case_error.h"

namespace tilecheck::oracle {
namespace {

template <typename Source>
Matrix gather(ComponentType type, Shape shape, const Source& bits_at) {
  Matrix matrix{type, shape};
  matrix.bits.reserve(shape.elements());
  for_each_coordinate(shape, [&](Coordinate at) { matrix.bits.push_back(bits_at(at)); });
  return matrix;
}

Bits held(ComponentType type, const Number& value) {
  if (const std::optional<Bits> bits = encode_exactly(type, value)) return *bits;
  throw CaseError(fmt::format("{} cannot hold {}", spec_name(type), to_double(value)));
}

}  // namespace

void Matrix::set(Coordinate at, const Number& value) {
  bits.at(at.row * shape.columns + at.column) = held(type, value);
}

Matrix matrix_of(ComponentType type, Shape shape, const std::function<Number(Coordinate)>& value) {
  return gather(type, shape, [&](Coordinate at) { return held(type, value(at)); });
}

Matrix matrix_of(ComponentType type, Shape shape, const std::vector<Number>& values) {
  if (values.size() != shape.elements()) {
    throw CaseError(fmt::format("{} values for a {} matrix", values.size(), name(shape)));
  }
  return matrix_of(type, shape,
                   [&](Coordinate at) { return values[at.row * shape.columns + at.column]; });
}

Matrix filled(ComponentType type, Shape shape, const Number& value) {
  return {type, shape, std::vector<Bits>(shape.elements(), held(type, value))};
}

Matrix retyped(const Matrix& matrix, ComponentType type) {
  return matrix_of(type, matrix.shape, [&](Coordinate at) { return matrix.at(at); });
}

Matrix transposed(const Matrix& matrix) {
  return gather(matrix.type, matrix.shape.transposed(),
                [&](Coordinate at) { return matrix.bits_at({at.column, at.row}); });
}

Matrix block(const Matrix& matrix, Coordinate first, Shape shape) {
  if (first.row + shape.rows > matrix.shape.rows ||
      first.column + shape.columns > matrix.shape.columns) {
    throw CaseError(fmt::format("a {} block leaves a {} matrix", name(shape), name(matrix.shape)));
  }
  return gather(matrix.type, shape, [&](Coordinate at) {
    return matrix.bits_at({first.row + at.row, first.column + at.column});
  });
}

Matrix repeated(const Matrix& vector, std::uint32_t rows) {
  return gather(vector.type, {rows, vector.shape.columns},
                [&](Coordinate at) { return vector.bits[at.column]; });
}

std::uint64_t address(ComponentType type, const Placement& placement, Coordinate at) {
  const bool by_rows = placement.layout == MatrixLayout::RowMajor;
  const std::uint64_t line = by_rows ? at.row : at.column;
  const std::uint64_t within = by_rows ? at.column : at.row;
  return placement.offset + line * placement.stride + within * size_of(type);
}

std::uint64_t end_address(ComponentType type, const Placement& placement, Shape shape) {
  return address(type, placement, {shape.rows - 1, shape.columns - 1}) + size_of(type);
}

void write_matrix(std::span<std::uint8_t> bytes, const Placement& placement, const Matrix& matrix) {
  for_each_coordinate(matrix.shape, [&](Coordinate at) {
    write_element(matrix.type, bytes, address(matrix.type, placement, at), matrix.bits_at(at));
  });
}

Matrix read_matrix(ByteSpan bytes, const Placement& placement, ComponentType type, Shape shape) {
  return gather(type, shape, [&](Coordinate at) {
    return read_element(type, bytes, address(type, placement, at));
  });
}

}  // namespace tilecheck::oracle
