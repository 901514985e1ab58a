#pragma once

// What every family's file needs. docs/cases.md shows how to write one.
#include <fmt/core.h>

#include <array>
#include <vector>

#include "cases/data/values.h"
#include "cases/framework/case_builder.h"
#include "cases/framework/pairwise.h"
#include "cases/framework/plan.h"
#include "oracle/sum.h"
#include "spec/limits.h"

namespace tilecheck::cases {

using kernel::Builtin;
using oracle::Matrix;
using oracle::Number;

inline constexpr std::array kUniformScopes = {MatrixScope::Wave, MatrixScope::ThreadGroup};
inline constexpr std::array kPlainLayouts = {MatrixLayout::RowMajor, MatrixLayout::ColMajor};
inline constexpr std::array kUses = {MatrixUse::A, MatrixUse::B, MatrixUse::Accumulator};

// One axis made of two.
template <typename First, typename Second>
auto joined(const First& first, const Second& second) {
  std::vector<typename First::value_type> both(first.begin(), first.end());
  both.insert(both.end(), second.begin(), second.end());
  return both;
}

// Whether a matrix of this use may have the shape. K is the columns of A and the rows of B.
constexpr bool is_legal(Shape shape, MatrixUse use, MatrixScope scope) {
  const std::uint32_t k = use == MatrixUse::A ? shape.columns : shape.rows;
  return use == MatrixUse::Accumulator || (k >= min_k(scope) && k <= max_k(scope));
}

constexpr Rule scope_rule(MatrixScope scope) {
  if (scope == MatrixScope::Thread) return Rule::ThreadScope;
  return scope == MatrixScope::Wave ? Rule::WaveScope : Rule::GroupScope;
}

constexpr Rule conversion_rule(ComponentType from, ComponentType to) {
  if (is_float(from)) return is_float(to) ? Rule::FloatToFloat : Rule::FloatToInteger;
  return is_float(to) ? Rule::IntegerToFloat : Rule::IntegerToInteger;
}

}  // namespace tilecheck::cases
