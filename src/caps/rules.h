#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "caps/capabilities.h"

// What the runtime specification says about answers: which are well formed, what one implies, and
// what Tier 1 mandates.
namespace tilecheck::caps {

// Each gives the rule that is broken, if one is.
std::optional<std::string> malformation(const Limits& limits);
std::optional<std::string> malformation(const Query& query, const Answer& answer);

// Whether the answer is a yes. For a ThreadGroup multiply it must allow the query's group size.
bool grants(const Query& query, const Answer& answer);

// The answer which shows that a device has no linear algebra at all. None if it has some.
std::optional<std::string> lack_of_linear_algebra(const Capabilities& capabilities);

// Vulkan, the API without tiers, lets a product be summed in any precision, and without subnormals,
// infinities and NaNs.
inline bool leaves_sums_open(const Limits& limits) {
  return !limits.tier;
}

// Why a device with a tier need not offer this Convert, which has no query. None if it must.
std::optional<std::string> reason_not_to_convert(ComponentType from, ComponentType to,
                                                 const Capabilities& capabilities);
// Whether every Tier 1 device must offer it.
bool tier1_converts(ComponentType from, ComponentType to);

// The sizes that HLSL has and the device runs, smallest first.
std::vector<std::uint32_t> wave_sizes_of(const Limits& limits);

// A size at which to try a ThreadGroup multiply: the preferred one, else the smallest that is made
// of whole waves, else the minimum.
std::uint32_t usual_group_size(const GroupSizes& sizes, std::uint32_t wave_size);

// The matrix that has this use in a product.
constexpr Shape shape_of(MatrixUse use, ProductShape product) {
  if (use == MatrixUse::A) return product.a();
  return use == MatrixUse::B ? product.b() : product.accumulator();
}

struct Tier1Vector {
  ComponentType vector;
  ComponentType matrix;
  ComponentType result;
  bool native;

  // A native row may still keep its sums in more bits than a narrow result has.
  constexpr bool allows(SupportFlag emulation) const {
    return !native || (emulation == SupportFlag::EmulatedOutputs && size_of(result) < 4);
  }
};

// Each must work with no bias, and with a bias of the result's type.
inline constexpr std::array<Tier1Vector, 6> kTier1Vectors = {{
    {ComponentType::I8, ComponentType::I8, ComponentType::I32, true},
    {ComponentType::U8, ComponentType::U8, ComponentType::I32, true},
    {ComponentType::F32, ComponentType::I8, ComponentType::I32, true},
    {ComponentType::F16, ComponentType::F16, ComponentType::F16, true},
    {ComponentType::F16, ComponentType::E4M3FN, ComponentType::F16, false},
    {ComponentType::F16, ComponentType::E5M2, ComponentType::F16, false},
}};

// The sources disagree on whether F16 x F16 -> F16 is mandatory too, so it is not held to be.
inline constexpr std::array<ProductTypes, 2> kTier1Products = {{
    {ComponentType::I8, ComponentType::I8, ComponentType::I32},
    {ComponentType::U8, ComponentType::U8, ComponentType::I32},
}};

// Tier 1 wants a native shape with no dimension above this.
constexpr std::uint32_t tier1_dimension_limit(ComponentType type) {
  return size_of(type) == 1 ? 32 : 16;
}

// Whether a Tier 1 device must say yes. It mandates types, so never a query that has a shape.
bool is_mandatory(const Query& query);

}  // namespace tilecheck::caps
