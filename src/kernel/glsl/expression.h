#pragma once

#include <string>
#include <string_view>

#include "kernel/glsl/source.h"

// A vector is a GLSL array, so expressions are written for one scalar at a time.
namespace tilecheck::kernel::glsl {

// A scalar or a matrix; of a vector, the scalar at `index`, which is a word if it is packed.
std::string text_of(Source& source, const Expr& expr, std::string_view index = "i_");

// One element of any vector, as Source::scalar_type.
std::string element_of(Source& source, const Expr& vector, std::string_view index = "i_");

// A call of subgroupAdd or subgroupBroadcastFirst on one scalar.
std::string across_wave(Source& source, std::string_view function, ComponentType type,
                        std::string_view value);

// The type of a scalar, or of a vector's scalars: U32 if it is packed.
ComponentType scalar_of(const Type& type);

// "float v[8]"
std::string declaration(Source& source, const Type& type, std::string_view name);

// Assigns each scalar of a variable. `value` is in terms of i_ if the type is a vector.
void fill(Source& source, const Type& type, std::string_view name, std::string_view value);

// Declares a variable, and fills it.
void declare(Source& source, VariableId variable, std::string_view value);

}  // namespace tilecheck::kernel::glsl
