// The methods are listed by name, in each header's order, so that no slot is shared with the
// device.
#include "sdks.h"

#include <initializer_list>

namespace tilecheck::d3d12_double {
namespace {

using Names = std::vector<std::string_view>;

constexpr IID kFirstDevice = {
    0x55ea41d3, 0x6bf5, 0x4332, {0xbb, 0xf9, 0x90, 0x5e, 0x6b, 0x4e, 0x29, 0x30}};
constexpr IID kSecondDevice = {
    0x8f0856ad, 0xe37c, 0x4d75, {0xbe, 0x18, 0xfb, 0xb3, 0xd8, 0xc0, 0x4c, 0xed}};
constexpr IID kList = {
    0x447e915c, 0xc6f9, 0x47e8, {0x84, 0xd9, 0xdc, 0x4f, 0x44, 0x95, 0xd2, 0x30}};

const Names kSizeQuery = {"GetLinearAlgebraMatrixConversionDestinationInfo"};
const Names kDumpFile = {"ConfigureDumpFile", "SetDumpFileCallbacks", "AddBlobToDumpFile",
                         "RetainDumpFile", "GetDeviceErrorCode"};

// What ID3D12GraphicsCommandList8 and its successors add.
const Names kList8To11 = {"OMSetFrontAndBackStencilRef",
                          "RSSetDepthBias",
                          "IASetIndexBufferStripCutValue",
                          "SetProgram",
                          "DispatchGraph",
                          "WaitBarrier",
                          "SignalBarrier"};
const Names kList12 = {"CopyBufferRegions",
                       "CopyTextureRegions",
                       "CopyResources",
                       "CopyTilesAsync",
                       "ResolveSubresourceRegionAsync",
                       "ResolveQueryDataAsync",
                       "ClearBoundDepthStencilView",
                       "ClearBoundRenderTargetViews",
                       "ClearTextureSubresources",
                       "FillBuffers"};
const Names kListPreview = {"SetWorkGraphMaximumGPUInputRecords", "ConvertLinearAlgebraMatrix"};

template <typename BaseTable>
PreviewInterface extend(const IID& id, std::initializer_list<Names> additions) {
  PreviewInterface extended{id, sizeof(BaseTable) / sizeof(Function)};
  for (const Names& names : additions) {
    extended.methods.insert(extended.methods.end(), names.begin(), names.end());
  }
  return extended;
}

}  // namespace

SdkHeader header_of(std::uint32_t sdk_version) {
  const auto device = extend<IUnknownVtbl>;
  const auto list = extend<ID3D12GraphicsCommandList7Vtbl>;
  switch (sdk_version) {
    case 720:
      return {"0.8", device(kFirstDevice, {kSizeQuery}), list(kList, {kList8To11, kListPreview}),
              12};
    case 721:
      return {"0.8", device(kSecondDevice, {kSizeQuery, kDumpFile}),
              list(kList, {kList8To11, kListPreview}), 20};
    case 722:
      return {"0.9", device(kSecondDevice, {kSizeQuery}),
              list(kList, {kList8To11, kList12, kListPreview}), 20};
    default: return {"0.10", device(kSecondDevice, {}), list(kList, {}), 0};
  }
}

}  // namespace tilecheck::d3d12_double
