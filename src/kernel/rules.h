#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "kernel/kernel.h"

// What makes a kernel statically legal. A broken rule is a mistake in a case, so each check throws
// std::logic_error.
namespace tilecheck::kernel {

void require(bool holds, std::string_view rule);

// The component of a scalar or vector type; none for Bool and for a matrix.
std::optional<ComponentType> component_of(const Type& type);
std::optional<double> constant_value(const Expr& value);

// Each returns the operand's type.
ComponentType require_scalar(const Expr& value);
VectorType require_vector(const Expr& value);
VectorType require_native_vector(const Expr& value);
MatrixType require_matrix(const Expr& value);
// Of Wave or ThreadGroup scope.
MatrixType require_uniform_matrix(const Expr& value);
// One that also has a native component type, as element access needs.
MatrixType require_indexable_matrix(const Expr& value);

void check_type(const Type& type);
// Returns the shape of the product.
Shape check_product(const MatrixType& a, const MatrixType& b);
void check_layout(const Place& place, const MatrixType& matrix, bool writes);
// `unit` is the bytes that offset and stride count in. Only constants can be checked.
void check_alignment(const Place& place, MatrixScope scope, std::uint32_t unit);

// `name` in lower case, changed if HLSL or GLSL reserves it. A writer's own names stay clear of
// these by having a capital letter.
std::string identifier(std::string_view name);

}  // namespace tilecheck::kernel
