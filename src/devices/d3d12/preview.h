#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>

#include "devices/d3d12/api.h"
#include "spec/matrix.h"

// What the released DirectX-Headers lack, and every SDK of sdk.h has alike. Types and layouts are
// numbered differently from DXIL's.
namespace tilecheck::d3d12 {

enum class Feature : std::uint32_t {
  OptionsPreview = 72,
  LinearAlgebraTier = 77,
  OperationSupport = 78,
  OperationEnumeration = 80,  // From revision 0.9 on.
};

enum class DataType : std::uint32_t { None = 0 };

// The 64-bit types and BFloat16 have no number.
inline constexpr std::array<std::pair<ComponentType, DataType>, 10> kDataTypes = {{
    {ComponentType::I16, DataType{2}},
    {ComponentType::U16, DataType{3}},
    {ComponentType::I32, DataType{4}},
    {ComponentType::U32, DataType{5}},
    {ComponentType::F16, DataType{7}},
    {ComponentType::F32, DataType{8}},
    {ComponentType::I8, DataType{18}},
    {ComponentType::U8, DataType{19}},
    {ComponentType::E4M3FN, DataType{20}},
    {ComponentType::E5M2, DataType{21}},
}};

constexpr std::optional<DataType> data_type(ComponentType type) {
  for (const auto& [component, data] : kDataTypes) {
    if (component == type) return data;
  }
  return std::nullopt;
}

enum class Layout : std::uint32_t { RowMajor, ColumnMajor, MulOptimal, OuterProductOptimal };

constexpr Layout api_layout(MatrixLayout layout) {
  switch (stored_layout(layout)) {
    case MatrixLayout::RowMajor: return Layout::RowMajor;
    case MatrixLayout::ColMajor: return Layout::ColumnMajor;
    case MatrixLayout::MulOptimal: return Layout::MulOptimal;
    default: return Layout::OuterProductOptimal;
  }
}

struct ConversionDestination {
  std::uint32_t size;  // The device fills it in.
  Layout layout;
  std::uint32_t stride;
  std::uint32_t rows;
  std::uint32_t columns;
  DataType type;
};

struct ConversionSource {
  std::uint32_t size;
  DataType type;
  Layout layout;
  std::uint32_t stride;
};

struct ConversionInfo {
  ConversionDestination destination;
  ConversionSource source;
  D3D12_GPU_VIRTUAL_ADDRESS destination_address;
  D3D12_GPU_VIRTUAL_ADDRESS source_address;
};
static_assert(offsetof(ConversionInfo, source) == 24);
static_assert(offsetof(ConversionInfo, destination_address) == 40);
static_assert(sizeof(ConversionInfo) == 56);

}  // namespace tilecheck::d3d12
