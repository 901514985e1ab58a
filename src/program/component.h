#pragma once

#include <cstdint>

#include "program/program.h"

namespace tilecheck::program {

// A program's integers have none of their own.
enum class Sign : std::uint8_t { Signed, Unsigned };

constexpr Sign sign_of(ComponentType type) {
  return is_unsigned(type) ? Sign::Unsigned : Sign::Signed;
}

constexpr ComponentType component_type(Scalar scalar, Sign sign) {
  using enum ComponentType;
  const bool is_signed = sign == Sign::Signed;
  switch (scalar) {
    case Scalar::I16: return is_signed ? I16 : U16;
    case Scalar::I32: return is_signed ? I32 : U32;
    case Scalar::I64: return is_signed ? I64 : U64;
    case Scalar::F16: return F16;
    case Scalar::F32: return F32;
    case Scalar::F64: return F64;
    default: return is_signed ? I8 : U8;
  }
}

}  // namespace tilecheck::program
