#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace tilecheck {

// The values are DXIL's.
enum class ComponentType : std::uint8_t {
  I16 = 2,
  U16 = 3,
  I32 = 4,
  U32 = 5,
  I64 = 6,
  U64 = 7,
  F16 = 8,
  F32 = 9,
  F64 = 10,
  I8 = 19,
  U8 = 20,
  E4M3FN = 21,
  E5M2 = 22,
  BFloat16 = 23,
};

inline constexpr std::array kComponentTypes = {
    ComponentType::I8,     ComponentType::U8,   ComponentType::I16, ComponentType::U16,
    ComponentType::I32,    ComponentType::U32,  ComponentType::I64, ComponentType::U64,
    ComponentType::E4M3FN, ComponentType::E5M2, ComponentType::F16, ComponentType::BFloat16,
    ComponentType::F32,    ComponentType::F64,
};

// In bytes.
constexpr std::uint32_t size_of(ComponentType type) {
  using enum ComponentType;
  switch (type) {
    case I8:
    case U8:
    case E4M3FN:
    case E5M2: return 1;
    case I16:
    case U16:
    case F16:
    case BFloat16: return 2;
    case I32:
    case U32:
    case F32: return 4;
    default: return 8;
  }
}

constexpr bool is_fp8(ComponentType type) {
  return type == ComponentType::E4M3FN || type == ComponentType::E5M2;
}

constexpr bool is_float(ComponentType type) {
  using enum ComponentType;
  return is_fp8(type) || type == F16 || type == BFloat16 || type == F32 || type == F64;
}

constexpr bool is_unsigned(ComponentType type) {
  using enum ComponentType;
  return type == U8 || type == U16 || type == U32 || type == U64;
}

// Whether HLSL has a scalar of this type. Vectors of the others are packed into 32-bit words.
constexpr bool is_native(ComponentType type) {
  return size_of(type) > 1 && type != ComponentType::BFloat16;
}

constexpr std::uint32_t elements_per_scalar(ComponentType type) {
  return is_native(type) ? 1 : 4 / size_of(type);
}

// As in case names and files: "f16", "e4m3fn", "bf16".
std::string_view name(ComponentType type);
// As in dx::linalg and in messages: "F16", "F8_E4M3FN", "BFloat16".
std::string_view spec_name(ComponentType type);

std::optional<ComponentType> component_type_numbered(std::uint64_t dxil_value);

}  // namespace tilecheck
