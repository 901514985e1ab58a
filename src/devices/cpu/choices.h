#pragma once

#include <cstdint>
#include <vector>

#include "devices/cpu/matrix_unit.h"
#include "program/program.h"
#include "spec/matrix.h"

// Everything that the specification leaves to the device. The defaults are those of `reference`.
namespace tilecheck::cpu {

// Which thread holds which element of a Wave or ThreadGroup matrix.
enum class LaneMap : std::uint8_t {
  RowBlocks,     // Each thread holds one run of elements, in row order.
  ColumnBlocks,  // The same, in column order.
  Interleaved,   // Element e, in row order, is with thread e modulo the count.
  Scattered,     // A fixed permutation, with unequal lengths.
  // These two apply to matrices of whole tiles, and are RowBlocks for any other.
  Fragments,  // NVIDIA's: in tiles of 8x8, a lane holds two neighbours along a row, or B's column.
  TileColumns,  // In tiles of a wave's size squared, a lane holds a column, or a row of B.
};

enum class SumOrder : std::uint8_t { Forward, Backward, Pairwise };
enum class SumWidth : std::uint8_t {
  Result,  // Every partial sum is rounded to the result's type.
  F32,     // Or F64, where an operand or the result is.
  F64,
  F16,  // For a wider float result, this needs EMULATED_OUTPUTS.
};
// What a finite value beyond an FP8 type's range becomes.
enum class Fp8Overflow : std::uint8_t { Saturate, NanOrInfinity };
// A conversion to BFloat16 may drop the lower half of an F32, even where others round.
enum class Bfloat16Conversion : std::uint8_t { Rounded, Truncated };
enum class BoundsCheck : std::uint8_t { PerElement, WholeMatrix };
// Of a matrix element's address in its view. A narrow one wraps at 4 GiB.
enum class AddressWidth : std::uint8_t { Bits64, Bits32 };
// The bytes from the end of an accumulated vector to the next multiple of 16.
enum class VectorPadding : std::uint8_t { Kept, Zeroed };
enum class OpaqueLayout : std::uint8_t { Tiled, Swizzled, Reversed };

struct Arithmetic {
  SumOrder sum_order = SumOrder::Forward;
  SumWidth sum_width = SumWidth::F32;
  Rounding sum_rounding = Rounding::NearestEven;
  Rounding conversion_rounding = Rounding::NearestEven;  // From float to float.
  Subnormals subnormals = Subnormals::Keep;
  Fp8Overflow fp8_overflow = Fp8Overflow::Saturate;
  Bfloat16Conversion bfloat16_conversion = Bfloat16Conversion::Rounded;

  constexpr Rounding rounding_to(ComponentType type) const {
    const bool truncates =
        type == ComponentType::BFloat16 && bfloat16_conversion == Bfloat16Conversion::Truncated;
    return truncates ? Rounding::TowardZero : conversion_rounding;
  }

  bool operator==(const Arithmetic&) const = default;
};

struct Choices {
  std::uint32_t wave_size = 32;  // When the shader leaves it open.
  LaneMap lane_map = LaneMap::RowBlocks;
  bool duplicate_elements = false;  // Two threads hold each element.
  MatrixUse accumulator_layout = MatrixUse::A;
  BoundsCheck bounds_check = BoundsCheck::PerElement;
  OpaqueLayout opaque_layout = OpaqueLayout::Tiled;
  AddressWidth address_width = AddressWidth::Bits64;
  VectorPadding vector_padding = VectorPadding::Kept;
  VectorOperand vector_operand = VectorOperand::Kept;  // For an FP8 matrix.
  std::uint8_t unwritten = program::kPoison;  // Each byte of memory and matrices, at first.
  Arithmetic arithmetic;
  std::vector<MatrixUnit> matrix_units;  // They take their products out of `arithmetic`.

  bool operator==(const Choices&) const = default;
};

}  // namespace tilecheck::cpu
