#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <vector>

#include "program/program.h"

namespace tilecheck::program {

// The bits of a scalar constant.
std::optional<std::uint64_t> constant_bits(const Value& value);

// Where values come from. It refers to the program.
class Origins {
 public:
  explicit Origins(const Program& program);

  // Null for a constant or a parameter.
  const Instruction* definition(ValueId value) const { return definitions_[index_of(value)]; }

  // The constants and results that the value may be a copy of, through block parameters, selects
  // and arrays of matrices.
  std::vector<ValueId> of(ValueId value) const;

  // The layouts among the constants that an operand may be a copy of.
  std::set<MatrixLayout> constant_layouts(ValueId operand) const;
  // The layouts that an operand may name: all of them, unless it is a copy of constants.
  std::vector<MatrixLayout> layouts(ValueId operand) const;

 private:
  const Program& program_;
  std::vector<const Instruction*> definitions_;
  std::vector<std::vector<std::size_t>> sources_;  // Of each value, then of each array.
};

}  // namespace tilecheck::program
