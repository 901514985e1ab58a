#pragma once

#include <optional>
#include <string>
#include <vector>

#include "oracle/matrix.h"

namespace tilecheck::oracle {

// The results that legal devices may give for one element: the values from `low` to `high`, and
// perhaps zero and NaN. Where `low` is `high` it stands for those very bits.
struct Acceptable {
  Bits low = 0;
  Bits high = 0;
  bool or_zero = false;  // Of either sign.
  bool or_nan = false;   // With any sign and payload.
  // Of a sum that needs no rounding, but that some legal adders miss.
  std::optional<Bits> exact;

  static Acceptable exactly(Bits bits) { return {bits, bits}; }
  // The same number: any NaN for a NaN, and either zero for a zero.
  static Acceptable same_value(ComponentType type, Bits bits);
  static Acceptable anything(ComponentType type);

  bool accepts(ComponentType type, Bits bits) const;
  // `bits` if it accepts them, and otherwise the exact result or the bound on their side.
  Bits nearest(ComponentType type, Bits bits) const;
  // Whether it accepts anything, or so much that even the sign is open.
  bool is_vague(ComponentType type) const;
  // The one legal result, if there is only one.
  std::optional<Bits> only() const;
  bool operator==(const Acceptable&) const = default;
};

// "3 (0x4200)", "1 (0x3c00) to 1.0009766 (0x3c01)", "448 (0x7e) or NaN"
std::string describe(ComponentType type, const Acceptable& acceptable);

struct AcceptableMatrix {
  ComponentType type = ComponentType::F32;
  Shape shape;
  std::vector<Acceptable> elements;  // Row by row.

  const Acceptable& at(Coordinate at) const { return elements[at.row * shape.columns + at.column]; }
  Acceptable& at(Coordinate at) { return elements[at.row * shape.columns + at.column]; }
};

// For data that is only moved.
AcceptableMatrix same_bits(const Matrix& matrix);
// For exact arithmetic, where the sign of a zero depends on the adder.
AcceptableMatrix same_values(const Matrix& matrix);
AcceptableMatrix uniformly(ComponentType type, Shape shape, const Acceptable& each);

// Direct3D lets F32 subnormals be flushed to zero, and BFloat16 is the upper half of F32.
bool may_flush_subnormals(ComponentType type);

// An exact result, rounded to either neighbour in a float type.
Acceptable rounded_once(ComponentType type, const Number& value);

// The data conversion rules of proposal 0035.
Acceptable converted(ComponentType from, Bits bits, ComponentType to);
AcceptableMatrix converted(const Matrix& matrix, ComponentType to);
// For a conversion that feeds further arithmetic. Throws CaseError if a result is not unique.
Matrix converted_uniquely(const Matrix& matrix, ComponentType to);

}  // namespace tilecheck::oracle
