#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "devices/vulkan/glsl/source.h"

// GLSL's types, their constants, and the casts that keep bits.
namespace tilecheck::vulkan::glsl {

// What holds a program's scalar. Integers are unsigned, and get a sign where an op needs one.
ComponentType held_as(Scalar scalar);
ComponentType unsigned_of_size(std::uint32_t bytes);

// What holds one value. BFloat16 and FP8 are held as their bits.
std::string scalar_type(Source& source, ComponentType type);
// The driver's own type, which it may lack.
std::string driver_type(Source& source, ComponentType type);
// Vulkan has no value for a Thread-scope matrix, so that is a structure of what makes it: where an
// A matrix lies, or an outer product's two vectors.
std::string matrix_type(Source& source, const MatrixType& type);
// Of a matrix, a scalar, or a vector's elements.
std::string type_name(Source& source, const Type& type);
// "float v[8]"
std::string declaration(Source& source, const Type& type, std::string_view name);

std::string literal(Source& source, Scalar scalar, std::uint64_t bits);
// Of a matrix, a scalar, or a vector's elements.
std::string zero(Source& source, const Type& type);
// An array's initialiser.
std::string literals(Source& source, Scalar scalar, ByteSpan bytes);

// Between scalar types of one size.
std::string bit_cast(Source& source, ComponentType from, ComponentType to, std::string_view value);
// Between scalar_type and driver_type.
std::string to_driver_type(Source& source, ComponentType type, std::string_view value);
std::string from_driver_type(ComponentType type, std::string_view value);

}  // namespace tilecheck::vulkan::glsl
