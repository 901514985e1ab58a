#pragma once

// The order matters: the platform, then Direct3D, then the ids of its interfaces.
// clang-format off
#ifdef _WIN32
#ifndef NOMINMAX
#define NOMINMAX
#endif
#include <windows.h>
#include <wrl/client.h>
#else
#include <wsl/winadapter.h>
#include <wsl/wrladapter.h>
#endif
#include <directx/d3d12.h>
#include <directx/dxcore.h>
#include <dxguids/dxguids.h>
// clang-format on

#include <string>

namespace tilecheck::d3d12 {

template <typename Interface>
using Com = Microsoft::WRL::ComPtr<Interface>;

// "E_INVALIDARG (0x80070057)"
std::string describe_result(HRESULT result);

// Null if the object lacks the interface.
template <typename Interface>
Com<Interface> query_interface(IUnknown* object, const GUID& id = __uuidof(Interface)) {
  Com<Interface> found;
  object->QueryInterface(id, reinterpret_cast<void**>(found.GetAddressOf()));
  return found;
}

// Calls a method that returns a struct. For MinGW, the headers spell out the hidden pointer that
// Microsoft's ABI passes.
template <typename Interface, typename Result>
Result returned_by(Interface* object, Result (STDMETHODCALLTYPE Interface::*method)()) {
  return (object->*method)();
}

template <typename Interface, typename Result>
Result returned_by(Interface* object, Result* (STDMETHODCALLTYPE Interface::*method)(Result*)) {
  Result result{};
  (object->*method)(&result);
  return result;
}

}  // namespace tilecheck::d3d12
