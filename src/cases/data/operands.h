#pragma once

#include <array>
#include <cstdint>
#include <optional>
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
  EdgesA,   // A holds its type's limits and subnormals, and B picks one for each result.
  EdgesB,   // The same for B.
  Zero,     // A is zero, so the result is the addend, which holds such values.
};

// A case that has room for only a few takes the first.
inline constexpr std::array kStyles = {Style::Dense,  Style::WideA,  Style::WideB, Style::Extreme,
                                       Style::EdgesA, Style::EdgesB, Style::Zero};

std::string_view name(Style style);

struct OperandRequest {
  caps::ProductTypes types;
  ProductShape shape;
  std::optional<ComponentType>
      addend;  // Its type. Its values are ones that the result's holds too.
  // A second type that must hold A's values, because a device may or may not convert them to it.
  std::optional<ComponentType> a_also_in;
};

// The product is exact in every type that the latitude lets a device sum it in.
oracle::Product exact_operands(Random& random, const OperandRequest& request, Style style,
                               const oracle::Latitude& latitude = {});

// Two matrices whose sum is exact in the type of the first. Each element has a style of its own.
struct Summands {
  oracle::Matrix start;
  oracle::Matrix addend;
};

Summands exact_summands(Random& random, ComponentType sum, ComponentType addend, Shape shape);

}  // namespace tilecheck::cases
