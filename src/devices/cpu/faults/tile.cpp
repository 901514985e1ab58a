#include "devices/cpu/faults/tile.h"

#include <algorithm>
#include <array>
#include <bit>

#include "devices/cpu/numeric/convert.h"
#include "devices/cpu/numeric/scalars.h"

namespace tilecheck::cpu {

using enum ComponentType;

Tile::Tile(ComponentType type, Shape shape)
    : type_(type), shape_(shape), bytes_(std::size_t{shape.elements()} * size_of(type)) {}

Tile::Tile(ComponentType type, Shape shape, const std::uint8_t* data)
    : type_(type),
      shape_(shape),
      bytes_(data, data + std::size_t{shape.elements()} * size_of(type)) {}

void Tile::copy_to(std::uint8_t* destination) const {
  std::ranges::copy(bytes_, destination);
}

std::uint64_t Tile::bits(std::uint32_t element) const {
  std::uint64_t bits = 0;
  std::memcpy(&bits, &bytes_.at(element * size_of(type_)), size_of(type_));
  return bits;
}

void Tile::set_bits(std::uint32_t element, std::uint64_t bits) {
  std::memcpy(&bytes_.at(element * size_of(type_)), &bits, size_of(type_));
}

double Tile::value(std::uint32_t element) const {
  double value = 0;
  convert({F64, bytes_of(&value)}, {type_, &bytes_.at(element * size_of(type_))}, 1, {});
  return value;
}

void Tile::set_value(std::uint32_t element, double value) {
  convert({type_, &bytes_.at(element * size_of(type_))}, {F64, bytes_of(&value)}, 1, {});
}

Tile Tile::block(Coordinate first, Shape shape) const {
  Tile block(type_, shape);
  if (first.column >= columns()) return block;
  const std::size_t size = size_of(type_);
  const std::size_t run = std::min(shape.columns, columns() - first.column) * size;
  for (std::size_t row = 0; row < shape.rows && first.row + row < rows(); ++row) {
    std::copy_n(data() + ((first.row + row) * columns() + first.column) * size, run,
                block.data() + row * shape.columns * size);
  }
  return block;
}

void Tile::paste(Coordinate first, const Tile& block) {
  if (first.column >= columns()) return;
  const Tile source = block.converted(type_);
  const std::size_t size = size_of(type_);
  const std::size_t run = std::min(source.columns(), columns() - first.column) * size;
  for (std::size_t row = 0; row < source.rows() && first.row + row < rows(); ++row) {
    std::copy_n(source.data() + row * source.columns() * size, run,
                data() + ((first.row + row) * columns() + first.column) * size);
  }
}

Tile Tile::cropped(Shape kept) const {
  return block({}, kept).block({}, shape_);
}

Tile Tile::transposed() const {
  Tile result(type_, shape_.transposed());
  for (std::uint32_t i = 0; i < count(); ++i) {
    result.set_bits(i % columns() * rows() + i / columns(), bits(i));
  }
  return result;
}

Tile Tile::converted(ComponentType type, const Arithmetic& arithmetic) const {
  Tile result(type, shape_);
  convert({type, result.data()}, {type_, data()}, count(), arithmetic);
  return result;
}

Tile Tile::read_as(ComponentType type, Shape shape) const {
  Tile result(type, shape);
  std::copy_n(data(), std::min(bytes_.size(), result.bytes_.size()), result.data());
  return result;
}

Tile Tile::bits_as(ComponentType type) const {
  Tile result(type, shape_);
  for (std::uint32_t i = 0; i < count(); ++i) result.set_bits(i, bits(i));
  return result;
}

Tile Tile::with_values(double (*change)(double)) const {
  Tile doubles = converted(F64);
  for (std::uint32_t i = 0; i < count(); ++i) {
    doubles.set_bits(i,
                     std::bit_cast<std::uint64_t>(change(std::bit_cast<double>(doubles.bits(i)))));
  }
  return doubles.converted(type_);
}

Tile Tile::with_bits_masked(std::uint64_t kept) const {
  Tile result = *this;
  for (std::uint32_t i = 0; i < count(); ++i) result.set_bits(i, bits(i) & kept);
  return result;
}

Tile Tile::plus(const Tile& addend, const Arithmetic& arithmetic) const {
  Tile total = *this;
  add({type_, total.data()}, addend.read_as(shape_).converted(type_, arithmetic).data(), count(),
      arithmetic);
  return total;
}

ComponentType signed_type(ComponentType type) {
  return std::array{I8, I16, I32, I64}.at(std::countr_zero(size_of(type)));
}

ComponentType unsigned_type(ComponentType type) {
  return std::array{U8, U16, U32, U64}.at(std::countr_zero(size_of(type)));
}

}  // namespace tilecheck::cpu
