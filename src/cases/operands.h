#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "caps/query.h"
#include "oracle/product.h"
#include "support/random.h"

// Operands whose product is exact in every order of summation, for any types and shape. Where the
// result's type has no room for K full terms, one operand is sparse.
namespace tilecheck::cases {

// Each spends the result's bits in another way.
enum class Style : std::uint8_t {
  Dense,    // As many terms as fit. Float sums stay exact even in a narrower accumulator.
  WideA,    // Every bit of A's elements counts, and floats range over many exponents.
  WideB,    // The same for B.
  Extreme,  // Runs of the largest magnitudes with one sign, so sums come near the type's limit.
};

inline constexpr std::array kStyles = {Style::Dense, Style::WideA, Style::WideB, Style::Extreme};

std::string_view name(Style style);
// "f16_f16_f32"
std::string name(const caps::ProductTypes& types);

struct OperandRequest {
  caps::ProductTypes types;
  ProductShape shape;
  Style style = Style::Dense;
  bool with_addend = false;  // Of the result's type.
  // A second type that must hold A's values, because a device may or may not convert them to it.
  std::optional<ComponentType> a_also_in;
};

oracle::Product exact_operands(Random& random, const OperandRequest& request);

}  // namespace tilecheck::cases
