// The adapters. Unsorted, WARP comes first.
#define INITGUID
// clang-format off
#include <wsl/winadapter.h>
#include <wsl/wrladapter.h>
#include <directx/dxcore.h>
#include <dxguids/dxguids.h>
// clang-format on

#include <algorithm>
#include <vector>

#include "settings.h"

namespace tilecheck::d3d12_double {
namespace {

using Microsoft::WRL::Base;
using Microsoft::WRL::Make;

class Adapter final : public Base<IDXCoreAdapter> {
 public:
  explicit Adapter(std::string description) : description_(std::move(description)) {}

  HRESULT GetProperty(DXCoreAdapterProperty property, size_t size, void* data) override {
    const std::string bytes = bytes_of(property);
    if (bytes.empty() || size < bytes.size()) return E_INVALIDARG;
    std::copy(bytes.begin(), bytes.end(), static_cast<char*>(data));
    return S_OK;
  }
  HRESULT GetPropertySize(DXCoreAdapterProperty property, size_t* size) override {
    *size = bytes_of(property).size();
    return *size != 0 ? S_OK : DXGI_ERROR_UNSUPPORTED;
  }

  bool IsValid() override { std::abort(); }
  bool IsAttributeSupported(REFGUID) override { std::abort(); }
  bool IsPropertySupported(DXCoreAdapterProperty) override { std::abort(); }
  bool IsQueryStateSupported(DXCoreAdapterState) override { std::abort(); }
  HRESULT QueryState(DXCoreAdapterState, size_t, const void*, size_t, void*) override {
    std::abort();
  }
  bool IsSetStateSupported(DXCoreAdapterState) override { std::abort(); }
  HRESULT SetState(DXCoreAdapterState, size_t, const void*, size_t, const void*) override {
    std::abort();
  }
  HRESULT GetFactory(REFIID, void**) override { std::abort(); }

 private:
  std::string bytes_of(DXCoreAdapterProperty property) const {
    using enum DXCoreAdapterProperty;
    if (property == IsHardware) return {description_ == "Double WARP" ? '\0' : '\1'};
    if (property == DriverDescription) return description_ + '\0';
    if (property == DriverVersion) return {4, 0, 3, 0, 2, 0, 1, 0};
    return {};
  }

  std::string description_;
};

class AdapterList final : public Base<IDXCoreAdapterList> {
 public:
  AdapterList() {
    for (std::uint32_t number = 0; number < numeric_setting("ADAPTERS", "3"); ++number) {
      descriptions_.push_back(number == 0 ? "Double WARP" : "Double GPU " + std::to_string(number));
    }
  }

  HRESULT GetAdapter(uint32_t index, REFIID id, void** adapter) override {
    return Make<Adapter>(descriptions_.at(index))->QueryInterface(id, adapter);
  }
  uint32_t GetAdapterCount() override { return static_cast<uint32_t>(descriptions_.size()); }
  HRESULT Sort(uint32_t count, const DXCoreAdapterPreference* order) override {
    if (count == 0) return E_INVALIDARG;
    if (order[0] == DXCoreAdapterPreference::Hardware) {
      std::sort(descriptions_.begin(), descriptions_.end());
    }
    return S_OK;
  }

  bool IsStale() override { std::abort(); }
  HRESULT GetFactory(REFIID, void**) override { std::abort(); }
  bool IsAdapterPreferenceSupported(DXCoreAdapterPreference) override { std::abort(); }

 private:
  std::vector<std::string> descriptions_;
};

class Factory final : public Base<IDXCoreAdapterFactory> {
 public:
  HRESULT CreateAdapterList(uint32_t count, const GUID* filters, REFIID id, void** list) override {
    if (count != 1 || !(filters[0] == DXCORE_ADAPTER_ATTRIBUTE_D3D12_GRAPHICS)) return E_INVALIDARG;
    return Make<AdapterList>()->QueryInterface(id, list);
  }

  HRESULT GetAdapterByLuid(const LUID&, REFIID, void**) override { std::abort(); }
  bool IsNotificationTypeSupported(DXCoreNotificationType) override { std::abort(); }
  HRESULT RegisterEventNotification(IUnknown*, DXCoreNotificationType,
                                    PFN_DXCORE_NOTIFICATION_CALLBACK, void*, uint32_t*) override {
    std::abort();
  }
  HRESULT UnregisterEventNotification(uint32_t) override { std::abort(); }
};

}  // namespace

DOUBLE_EXPORT HRESULT DXCoreCreateAdapterFactory(REFIID id, void** factory) {
  return Make<Factory>()->QueryInterface(id, factory);
}

}  // namespace tilecheck::d3d12_double
