#include "devices/d3d12/sdk.h"

#include <array>

namespace tilecheck::d3d12 {
namespace {

// ID3D12DevicePreview and ID3D12GraphicsCommandListPreview, by the first SDK that has each id.
constexpr GUID kDevice720 = {
    0x55ea41d3, 0x6bf5, 0x4332, {0xbb, 0xf9, 0x90, 0x5e, 0x6b, 0x4e, 0x29, 0x30}};
constexpr GUID kDevice721 = {
    0x8f0856ad, 0xe37c, 0x4d75, {0xbe, 0x18, 0xfb, 0xb3, 0xd8, 0xc0, 0x4c, 0xed}};
constexpr GUID kList720 = {
    0x447e915c, 0xc6f9, 0x47e8, {0x84, 0xd9, 0xdc, 0x4f, 0x44, 0x95, 0xd2, 0x30}};

// Before adding a row, compare that SDK's structs and numbers with preview.h.
constexpr auto kSdks = std::to_array<Sdk>({
    {720, RevisionId::V0_8, {kDevice720, 3}, {kList720, 89}, 3},
    {721, RevisionId::V0_8, {kDevice721, 3}, {kList720, 89}, 5},
    {722, RevisionId::V0_9, {kDevice721, 3}, {kList720, 99}, 5},
});

}  // namespace

const Sdk* find_sdk(std::optional<std::uint32_t> version) {
  for (const Sdk& sdk : kSdks) {
    if (sdk.version == version) return &sdk;
  }
  return nullptr;
}

}  // namespace tilecheck::d3d12
