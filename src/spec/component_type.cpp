#include "spec/component_type.h"

namespace tilecheck {
namespace {

struct Names {
  std::string_view lower;
  std::string_view spec;
};

Names names_of(ComponentType type) {
  using enum ComponentType;
  switch (type) {
    case I8: return {"i8", "I8"};
    case U8: return {"u8", "U8"};
    case I16: return {"i16", "I16"};
    case U16: return {"u16", "U16"};
    case I32: return {"i32", "I32"};
    case U32: return {"u32", "U32"};
    case I64: return {"i64", "I64"};
    case U64: return {"u64", "U64"};
    case E4M3FN: return {"e4m3fn", "F8_E4M3FN"};
    case E5M2: return {"e5m2", "F8_E5M2"};
    case F16: return {"f16", "F16"};
    case BFloat16: return {"bf16", "BFloat16"};
    case F32: return {"f32", "F32"};
    case F64: return {"f64", "F64"};
  }
  return {};
}

}  // namespace

std::string_view name(ComponentType type) {
  return names_of(type).lower;
}

std::string_view spec_name(ComponentType type) {
  return names_of(type).spec;
}

std::optional<ComponentType> component_type_numbered(std::uint64_t dxil_value) {
  for (const ComponentType type : kComponentTypes) {
    if (dxil_value == static_cast<std::uint64_t>(type)) return type;
  }
  return std::nullopt;
}

}  // namespace tilecheck
