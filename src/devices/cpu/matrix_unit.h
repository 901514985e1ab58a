#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "caps/query.h"

// How matrix hardware adds, as data. docs/arithmetic.md describes each model.
namespace tilecheck::cpu {

enum class Rounding : std::uint8_t { NearestEven, TowardZero };
enum class Subnormals : std::uint8_t { Keep, Flush };
// Whether a float vector is rounded to the type of an 8-bit matrix before their product.
enum class VectorOperand : std::uint8_t { Kept, Narrowed };

enum class AdderModel : std::uint8_t {
  Aligned,  // A block's terms are cut to one exponent, and added exactly. NVIDIA's.
  Rdna3,    // The same, but a term of the other sign than the addend's is one unit too large.
  Rdna4,    // Each half of a block is aligned on its own, and cuts go toward minus infinity.
  Rounded,  // Each product and each partial sum is rounded to the result's type.
};

// Last: a tile's products are summed from zero, and then added to the addend, to nearest even.
enum class AddendEntry : std::uint8_t { First, Last };

struct Adder {
  AdderModel model = AdderModel::Aligned;
  std::uint32_t block = 16;  // The products of one step.
  // The values of k within a tile, in the order in which blocks take them. Empty is one block.
  std::vector<std::uint32_t> order;
  AddendEntry addend = AddendEntry::First;
  std::uint32_t alignment_bits = 24;           // Kept below the largest product's exponent.
  std::optional<std::int32_t> least_exponent;  // To which a block is aligned.
  Rounding rounding = Rounding::NearestEven;
  std::uint32_t fraction_bits = 23;          // Of an F32 sum, after each block.
  Subnormals subnormals = Subnormals::Keep;  // Of F32 and BFloat16.
  bool widens_fp8 = false;                   // FP8 factors have the exponents that F16 gives them.

  bool operator==(const Adder&) const = default;
};

enum class ProductKind : std::uint8_t { Wave, ThreadGroup, Vector, Outer };
enum class Source : std::uint8_t { Assumed, Published, Measured };

// For a vector product, A is the matrix and B the vector.
struct ProductUse {
  ProductKind kind = ProductKind::Wave;
  caps::ProductTypes types;
  std::uint32_t wave_size = 0;
};

// The products that one piece of hardware computes, and how.
struct MatrixUnit {
  std::vector<ProductKind> products;
  std::vector<ComponentType> a;
  std::vector<ComponentType> b;
  std::vector<ComponentType> result;
  std::vector<std::uint32_t> wave_sizes;  // Empty is all.
  Source source = Source::Assumed;
  // Without these, the profile's other choices decide.
  std::optional<VectorOperand> vector_operand;
  std::optional<Adder> adder;

  bool operator==(const MatrixUnit&) const = default;
};

// The first that computes the product, or null.
const MatrixUnit* unit_for(std::span<const MatrixUnit> units, const ProductUse& use);

}  // namespace tilecheck::cpu
