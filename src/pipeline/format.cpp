#include "pipeline/format.h"

#include <fmt/core.h>

#include <array>
#include <bit>
#include <cctype>
#include <cerrno>
#include <charconv>
#include <cmath>
#include <cstdlib>

#include "oracle/encoding.h"
#include "support/ids.h"

namespace tilecheck::pipeline {
namespace {

struct FormatInfo {
  std::string_view name;
  ComponentType component;
};

constexpr std::array<FormatInfo, 21> kFormats = {{
    {"Hex8", ComponentType::U8},           {"Hex16", ComponentType::U16},
    {"Hex32", ComponentType::U32},         {"Hex64", ComponentType::U64},
    {"UInt16", ComponentType::U16},        {"UInt32", ComponentType::U32},
    {"UInt64", ComponentType::U64},        {"Int16", ComponentType::I16},
    {"Int32", ComponentType::I32},         {"Int64", ComponentType::I64},
    {"Float16", ComponentType::F16},       {"Float32", ComponentType::F32},
    {"Float64", ComponentType::F64},       {"Depth32", ComponentType::F32},
    {"Bool", ComponentType::U32},          {"Int8", ComponentType::I8},
    {"UInt8", ComponentType::U8},          {"Half", ComponentType::F16},
    {"BFloat16", ComponentType::BFloat16}, {"Float8E4M3FN", ComponentType::E4M3FN},
    {"Float8E5M2", ComponentType::E5M2},
}};

constexpr auto kNames = [] {
  std::array<std::string_view, kFormats.size()> names;
  for (std::size_t i = 0; i < names.size(); ++i) names[i] = kFormats[i].name;
  return names;
}();

std::uint64_t all_bits(ComponentType type) {
  return ~std::uint64_t{0} >> (64 - 8 * size_of(type));
}

bool is_hex_integer(std::string_view text) {
  return (text.starts_with("0x") || text.starts_with("0X")) &&
         text.find_first_of(".pP") == std::string_view::npos;
}

std::optional<std::uint64_t> parse_bits(ComponentType type, std::string_view text) {
  const auto bits = parse_unsigned(text);
  return bits && *bits <= all_bits(type) ? bits : std::nullopt;
}

std::optional<std::uint64_t> parse_signed(ComponentType type, std::string_view text) {
  const bool negative = text.starts_with('-');
  const auto magnitude = parse_unsigned(text.substr(negative ? 1 : 0));
  if (!magnitude || *magnitude > all_bits(type) / 2 + (negative ? 1 : 0)) return std::nullopt;
  return (negative ? 0 - *magnitude : *magnitude) & all_bits(type);
}

// The C library, as upstream uses it: hexadecimal floats, and inf and nan in any case.
template <typename Float>
std::optional<Float> parse_float(std::string_view text, Float (*convert)(const char*, char**)) {
  const std::string terminated(text);
  if (text.empty() || std::isspace(static_cast<unsigned char>(text[0])) != 0) return std::nullopt;
  char* end = nullptr;
  errno = 0;
  const Float value = convert(terminated.c_str(), &end);
  const bool overflowed = errno == ERANGE && std::isinf(value);
  if (overflowed || end != terminated.c_str() + terminated.size()) return std::nullopt;
  return value;
}

}  // namespace

std::span<const std::string_view> format_names() {
  return kNames;
}

std::string_view name(Format format) {
  return kNames[index_of(format)];
}

ComponentType component_of(Format format) {
  return kFormats[index_of(format)].component;
}

std::uint32_t size_of(Format format) {
  return size_of(component_of(format));
}

Format number_format(ComponentType type) {
  auto format = Format::UInt16;
  while (component_of(format) != type || format == Format::Float16) {
    format = static_cast<Format>(index_of(format) + 1);
  }
  return format;
}

std::optional<std::uint64_t> parse_unsigned(std::string_view text) {
  int base = 10;
  if (text.size() > 2 && text[0] == '0') {
    const int marker = std::tolower(static_cast<unsigned char>(text[1]));
    if (marker == 'x') base = 16;
    if (marker == 'o') base = 8;
    if (marker == 'b') base = 2;
    if (base != 10) text.remove_prefix(2);
  }
  std::uint64_t value = 0;
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), value, base);
  if (error != std::errc() || stop != end) return std::nullopt;
  // 010 is eight to upstream and ten to most people.
  if (base == 10 && text[0] == '0' && value > 7) return std::nullopt;
  return value;
}

std::optional<double> parse_number(std::string_view text) {
  return parse_float(text, std::strtod);
}

std::optional<std::uint64_t> round_to(ComponentType type, const oracle::Number& value) {
  const oracle::Bits bits = oracle::encode(type, value);
  const oracle::Number rounded = oracle::decode(type, bits);
  if (rounded.is_finite() != value.is_finite() || rounded.is_nan() != value.is_nan()) {
    return std::nullopt;
  }
  return bits;
}

std::optional<std::uint64_t> parse_value(Format format, std::string_view text) {
  const ComponentType type = component_of(format);
  if (format == Format::Bool) {
    const auto value = parse_unsigned(text);
    return value <= 1 ? value : std::nullopt;
  }
  if (is_unsigned(type) || format == Format::Float16) return parse_bits(type, text);
  if (!is_float(type)) return parse_signed(type, text);
  if (type == ComponentType::F32) {
    const auto value = parse_float(text, std::strtof);
    if (!value) return std::nullopt;
    return std::bit_cast<std::uint32_t>(*value);
  }
  if (type != ComponentType::F64 && is_hex_integer(text)) return parse_bits(type, text);
  const auto value = parse_number(text);
  if (!value) return std::nullopt;
  return type == ComponentType::F64 ? std::bit_cast<std::uint64_t>(*value) : round_to(type, *value);
}

std::string accepted_values(Format format) {
  if (format == Format::Bool) return "0 and 1";
  if (format == Format::Float16) {
    return "bit patterns up to 0xffff, such as 0x3c00 for 1.0; the format Half takes numbers";
  }
  const ComponentType type = component_of(format);
  return fmt::format("{} from {} to {}{}", is_float(type) ? "numbers" : "whole numbers",
                     oracle::value_text(type, oracle::encode(type, oracle::lowest(type))),
                     oracle::value_text(type, oracle::encode(type, oracle::largest(type))),
                     is_float(type) ? "" : ", without leading zeros");
}

std::string write_value(Format format, std::uint64_t bits) {
  if (is_hex(format) || format == Format::Float16) {
    return fmt::format("0x{:0{}x}", bits, 2 * size_of(format));
  }
  return oracle::value_text(component_of(format), bits);
}

}  // namespace tilecheck::pipeline
