#pragma once

#include <cstdint>

#include "devices/cpu/choices.h"
#include "spec/matrix.h"
#include "support/bytes.h"

namespace tilecheck::cpu {

// A copy of an operand, which a fault can cut up and misread without leaving its memory. Elements
// are counted in row order. The vectors of a wave are its columns.
class Tile {
 public:
  Tile() = default;
  // Zeros.
  Tile(ComponentType type, Shape shape);
  Tile(ComponentType type, Shape shape, const std::uint8_t* data);

  ComponentType type() const { return type_; }
  Shape shape() const { return shape_; }
  std::uint32_t rows() const { return shape_.rows; }
  std::uint32_t columns() const { return shape_.columns; }
  std::uint32_t count() const { return shape_.elements(); }
  std::uint8_t* data() { return bytes_.data(); }
  const std::uint8_t* data() const { return bytes_.data(); }
  void copy_to(std::uint8_t* destination) const;

  std::uint64_t bits(std::uint32_t element) const;
  void set_bits(std::uint32_t element, std::uint64_t bits);
  // These two convert by the specification's rules.
  double value(std::uint32_t element) const;
  void set_value(std::uint32_t element, double value);

  // What lies outside this tile reads as zero, and is not written.
  Tile block(Coordinate first, Shape shape) const;
  void paste(Coordinate first, const Tile& block);
  // With zeros in place of all that is outside `kept`.
  Tile cropped(Shape kept) const;

  Tile transposed() const;
  Tile converted(ComponentType type, const Arithmetic& arithmetic = {}) const;
  // The same bytes, cut short or filled up with zeros.
  Tile read_as(ComponentType type, Shape shape) const;
  Tile read_as(ComponentType type) const { return read_as(type, shape_); }
  Tile read_as(Shape shape) const { return read_as(type_, shape); }
  // Each element's bits, cut short or extended with zeros.
  Tile bits_as(ComponentType type) const;

  Tile with_values(double (*change)(double)) const;
  Tile with_bits_masked(std::uint64_t kept) const;
  // In this tile's type.
  Tile plus(const Tile& addend, const Arithmetic& arithmetic = {}) const;

 private:
  ComponentType type_ = ComponentType::F32;
  Shape shape_;
  Bytes bytes_;
};

// Of the same size.
ComponentType signed_type(ComponentType type);
ComponentType unsigned_type(ComponentType type);

}  // namespace tilecheck::cpu
