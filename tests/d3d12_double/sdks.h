#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "com.h"

namespace tilecheck::d3d12_double {

// What one SDK's d3d12.h declares.
struct SdkHeader {
  const char* revision;
  PreviewInterface device;           // ID3D12DevicePreview
  PreviewInterface list;             // ID3D12GraphicsCommandListPreview
  std::size_t preview_option_bytes;  // 0 if a caller cannot know it.
};

// Any other version than 720, 721 and 722 has the newest ids, and no method that may be called.
SdkHeader header_of(std::uint32_t sdk_version);

}  // namespace tilecheck::d3d12_double
