#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "devices/d3d12/api.h"

// All that differs between the preview SDKs. An interface may keep its id while its methods move,
// so only the SDK's version says what a slot holds.
namespace tilecheck::d3d12 {

// Of the capability query.
enum class RevisionId : std::uint8_t { V0_8, V0_9 };

// A method of an interface that the released headers lack.
struct PreviewMethod {
  GUID interface_id;
  std::size_t slot;
};

struct Sdk {
  std::uint32_t version;
  RevisionId revision;
  PreviewMethod conversion_size;  // GetLinearAlgebraMatrixConversionDestinationInfo
  PreviewMethod convert;          // ConvertLinearAlgebraMatrix
  // Of D3D12_FEATURE_DATA_D3D12_OPTIONS_PREVIEW. The first is a compute shader's group-shared
  // limit.
  std::size_t preview_option_words;
};

// Null unless that version's d3d12.h was read.
const Sdk* find_sdk(std::optional<std::uint32_t> version);

// False if the object lacks the interface. The arguments must have the parameters' own types.
template <typename... Arguments>
[[nodiscard]] bool call(const PreviewMethod& method, IUnknown* object, Arguments... arguments) {
  using Function = void(STDMETHODCALLTYPE*)(IUnknown*, Arguments...);
  const auto preview = query_interface<IUnknown>(object, method.interface_id);
  if (!preview) return false;
  const Function* const table = *reinterpret_cast<const Function* const*>(preview.Get());
  table[method.slot](preview.Get(), arguments...);
  return true;
}

}  // namespace tilecheck::d3d12
