#include "devices/d3d12/views.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "job/device.h"
#include "support/error.h"

namespace tilecheck::d3d12 {
namespace {

using program::ResourceClass;
using program::ResourceKind;

constexpr std::uint64_t kConstantAlignment = D3D12_CONSTANT_BUFFER_DATA_PLACEMENT_ALIGNMENT;
constexpr std::uint64_t kLargestConstantBuffer = D3D12_REQ_CONSTANT_BUFFER_ELEMENT_COUNT * 16;

// For one to four channels. A 64-bit channel is two of 32 bits.
std::array<DXGI_FORMAT, 4> formats_of(ComponentType component) {
  constexpr DXGI_FORMAT kNone = DXGI_FORMAT_UNKNOWN;
  using enum ComponentType;
  switch (component) {
    case I8: return {DXGI_FORMAT_R8_SINT, DXGI_FORMAT_R8G8_SINT, kNone, DXGI_FORMAT_R8G8B8A8_SINT};
    case U8: return {DXGI_FORMAT_R8_UINT, DXGI_FORMAT_R8G8_UINT, kNone, DXGI_FORMAT_R8G8B8A8_UINT};
    case I16:
      return {DXGI_FORMAT_R16_SINT, DXGI_FORMAT_R16G16_SINT, kNone, DXGI_FORMAT_R16G16B16A16_SINT};
    case U16:
      return {DXGI_FORMAT_R16_UINT, DXGI_FORMAT_R16G16_UINT, kNone, DXGI_FORMAT_R16G16B16A16_UINT};
    case F16:
      return {DXGI_FORMAT_R16_FLOAT, DXGI_FORMAT_R16G16_FLOAT, kNone,
              DXGI_FORMAT_R16G16B16A16_FLOAT};
    case I32:
      return {DXGI_FORMAT_R32_SINT, DXGI_FORMAT_R32G32_SINT, DXGI_FORMAT_R32G32B32_SINT,
              DXGI_FORMAT_R32G32B32A32_SINT};
    case U32:
      return {DXGI_FORMAT_R32_UINT, DXGI_FORMAT_R32G32_UINT, DXGI_FORMAT_R32G32B32_UINT,
              DXGI_FORMAT_R32G32B32A32_UINT};
    case F32:
      return {DXGI_FORMAT_R32_FLOAT, DXGI_FORMAT_R32G32_FLOAT, DXGI_FORMAT_R32G32B32_FLOAT,
              DXGI_FORMAT_R32G32B32A32_FLOAT};
    case I64:
    case U64:
    case F64: return {DXGI_FORMAT_R32G32_UINT, DXGI_FORMAT_R32G32B32A32_UINT, kNone, kNone};
    default: return {kNone, kNone, kNone, kNone};
  }
}

DXGI_FORMAT typed_format(const job::TypedFormat& typed) {
  const std::array<DXGI_FORMAT, 4> formats = formats_of(typed.component);
  if (typed.channels - 1 < formats.size() && formats[typed.channels - 1] != DXGI_FORMAT_UNKNOWN) {
    return formats[typed.channels - 1];
  }
  throw job::Declined(fmt::format("Direct3D 12 has no format with {} channels of {}",
                                  typed.channels, spec_name(typed.component)));
}

void require_multiple(std::uint64_t bytes, std::uint64_t unit, std::string_view what) {
  if (bytes % unit == 0) return;
  throw job::Declined(
      fmt::format("Direct3D 12 needs {} to be a multiple of {} bytes, not {}", what, unit, bytes));
}

// What the descriptions of an SRV and a UAV have in common.
struct Elements {
  DXGI_FORMAT format = DXGI_FORMAT_R32_TYPELESS;
  std::uint64_t first = 0;
  UINT count = 0;
  UINT stride = 0;
  bool raw = false;
};

Elements elements_of(const ResolvedView& resolved) {
  const job::View& view = resolved.view;
  Elements elements;
  std::uint64_t size = 4;
  std::uint64_t length = resolved.length;
  if (view.kind == ResourceKind::Typed) {
    elements.format = typed_format(view.format);
    size = size_of(view.format.component) * view.format.channels;
  } else if (view.kind == ResourceKind::Structured) {
    if (view.stride == 0) throw InputError("a structured view has a stride of 0");
    elements.format = DXGI_FORMAT_UNKNOWN;
    size = elements.stride = view.stride;
  } else {
    elements.raw = true;
    require_multiple(view.offset, D3D12_RAW_UAV_SRV_BYTE_ALIGNMENT, "a raw view's start");
    // The padding reads as zeros and is never read back, just as if it were out of bounds.
    if (resolved.reaches_end) length = round_up(length, size);
    require_multiple(length, size, "a raw view's length");
  }
  require_multiple(view.offset, size, "a view's start");
  elements.first = view.offset / size;
  elements.count = static_cast<UINT>(length / size);
  return elements;
}

void write_elements(ID3D12Device* device, ResourceClass resource_class, const ResolvedView& view,
                    const Elements& elements, D3D12_CPU_DESCRIPTOR_HANDLE slot) {
  if (resource_class == ResourceClass::Srv) {
    D3D12_SHADER_RESOURCE_VIEW_DESC srv{elements.format, D3D12_SRV_DIMENSION_BUFFER,
                                        D3D12_DEFAULT_SHADER_4_COMPONENT_MAPPING};
    srv.Buffer = {elements.first, elements.count, elements.stride,
                  elements.raw ? D3D12_BUFFER_SRV_FLAG_RAW : D3D12_BUFFER_SRV_FLAG_NONE};
    device->CreateShaderResourceView(view.resource, &srv, slot);
  } else {
    D3D12_UNORDERED_ACCESS_VIEW_DESC uav{elements.format, D3D12_UAV_DIMENSION_BUFFER};
    uav.Buffer = {elements.first, elements.count, elements.stride, 0,
                  elements.raw ? D3D12_BUFFER_UAV_FLAG_RAW : D3D12_BUFFER_UAV_FLAG_NONE};
    device->CreateUnorderedAccessView(view.resource, view.counter, &uav, slot);
  }
}

}  // namespace

void write_descriptor(ID3D12Device* device, ResourceClass resource_class, const ResolvedView& view,
                      D3D12_CPU_DESCRIPTOR_HANDLE slot) {
  if (view.length == 0) return write_null_descriptor(device, resource_class, slot);
  if (resource_class == ResourceClass::Cbv) {
    const auto size = std::min(round_up(view.length, kConstantAlignment), kLargestConstantBuffer);
    const D3D12_CONSTANT_BUFFER_VIEW_DESC cbv{root_address(resource_class, view),
                                              static_cast<UINT>(size)};
    return device->CreateConstantBufferView(&cbv, slot);
  }
  if (view.counter != nullptr && view.view.kind != ResourceKind::Structured) {
    throw job::Declined("Direct3D 12 has counters only on structured views");
  }
  const Elements elements = elements_of(view);
  if (elements.count == 0) return write_null_descriptor(device, resource_class, slot);
  write_elements(device, resource_class, view, elements, slot);
}

void write_null_descriptor(ID3D12Device* device, ResourceClass resource_class,
                           D3D12_CPU_DESCRIPTOR_HANDLE slot) {
  if (resource_class == ResourceClass::Cbv) {
    const D3D12_CONSTANT_BUFFER_VIEW_DESC cbv{};
    return device->CreateConstantBufferView(&cbv, slot);
  }
  write_elements(device, resource_class, {}, {.raw = true}, slot);
}

D3D12_GPU_VIRTUAL_ADDRESS root_address(ResourceClass resource_class, const ResolvedView& view) {
  require_multiple(view.view.offset, resource_class == ResourceClass::Cbv ? kConstantAlignment : 4,
                   "this view's start");
  return view.resource->GetGPUVirtualAddress() + view.view.offset;
}

}  // namespace tilecheck::d3d12
