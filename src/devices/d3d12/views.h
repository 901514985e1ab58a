#pragma once

#include <cstdint>

#include "devices/d3d12/api.h"
#include "job/job.h"

namespace tilecheck::d3d12 {

// A binding's view of a resource. The resource has zeros after the buffer's end, up to a multiple
// of 256 bytes.
struct ResolvedView {
  ID3D12Resource* resource = nullptr;
  ID3D12Resource* counter = nullptr;
  job::View view;
  std::uint64_t length = 0;
  bool reaches_end = false;
};

// Throws Declined for a view that Direct3D 12 cannot express.
void write_descriptor(ID3D12Device* device, program::ResourceClass resource_class,
                      const ResolvedView& view, D3D12_CPU_DESCRIPTOR_HANDLE slot);

// Reads through it give zeros, and writes do nothing.
void write_null_descriptor(ID3D12Device* device, program::ResourceClass resource_class,
                           D3D12_CPU_DESCRIPTOR_HANDLE slot);

// For a root descriptor. Throws Declined if the view's start is not aligned for one.
D3D12_GPU_VIRTUAL_ADDRESS root_address(program::ResourceClass resource_class,
                                       const ResolvedView& view);

}  // namespace tilecheck::d3d12
