#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "oracle/number.h"
#include "spec/component_type.h"

// How a buffer's values are written in a pipeline file.
namespace tilecheck::pipeline {

enum class Format : std::uint8_t {
  Hex8,
  Hex16,
  Hex32,
  Hex64,
  UInt16,
  UInt32,
  UInt64,
  Int16,
  Int32,
  Int64,
  Float16,  // Bit patterns.
  Float32,
  Float64,
  Depth32,
  Bool,
  // The rest are extensions.
  Int8,
  UInt8,
  Half,  // F16 as numbers.
  BFloat16,
  Float8E4M3FN,
  Float8E5M2,
};

// In the order of the enumerators.
std::span<const std::string_view> format_names();
std::string_view name(Format format);
ComponentType component_of(Format format);
std::uint32_t size_of(Format format);
constexpr bool is_hex(Format format) {
  return format <= Format::Hex64;
}
constexpr bool is_extension(Format format) {
  return format >= Format::Int8;
}

// The format that writes values of this type as numbers.
Format number_format(ComponentType type);

// None unless the whole text is one number.
std::optional<std::uint64_t> parse_unsigned(std::string_view text);
std::optional<double> parse_number(std::string_view text);

// The bits of a value, rounded to nearest even. None if it is malformed or does not fit.
std::optional<std::uint64_t> parse_value(Format format, std::string_view text);
// None if a finite value overflows, or if the type has no such infinity.
std::optional<std::uint64_t> round_to(ComponentType type, const oracle::Number& value);
// For a message: "whole numbers from 0 to 255".
std::string accepted_values(Format format);
// What parse_value reads back, apart from the payload of a NaN.
std::string write_value(Format format, std::uint64_t bits);

}  // namespace tilecheck::pipeline
