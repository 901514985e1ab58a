#pragma once

#include <cstdint>
#include <limits>
#include <span>

#include "oracle/matrix.h"

// Checked arithmetic. Whatever is not exact throws CaseError.
namespace tilecheck::oracle {

// Of finite numbers, to 64 significant bits.
Number operator+(const Number& a, const Number& b);
Number operator-(const Number& a, const Number& b);
Number operator*(const Number& a, const Number& b);

// Terms that a device may add in any order and grouping.
class Sum {
 public:
  void add(const Number& term, std::uint64_t times = 1);
  // Several terms at once: multiples of 2^quantum, with these totals of each sign's magnitudes.
  void add(const Number& positive, const Number& negative, std::int32_t quantum);

  // Whether the type holds every partial sum, clear of the subnormals that may be flushed. Then no
  // order, rounding or wider accumulator can change the total.
  bool is_exact_in(ComponentType type) const;
  // Throws CaseError unless it is exact in the type.
  Number total(ComponentType type) const;

 private:
  Number positive_;
  Number negative_;
  std::int32_t quantum_ = std::numeric_limits<std::int32_t>::max();
};

// Element by element, in the type of `start`.
Matrix exact_sum(const Matrix& start, std::span<const Matrix> addends);
Matrix exact_sum(const Matrix& start, const Matrix& addend, std::uint64_t times = 1);

}  // namespace tilecheck::oracle
