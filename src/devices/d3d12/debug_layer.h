#pragma once

#include <functional>
#include <string>

#include "devices/d3d12/api.h"
#include "devices/d3d12/device.h"

namespace tilecheck::d3d12 {

// The debug layer's errors, as a text in which each comes after "; ". It is always empty if the
// layer is off. Milder messages are only logged.
class DebugLayer {
 public:
  DebugLayer(ID3D12Device* device, const Options& options);

  // Those that nobody has taken yet.
  std::string take_errors();
  // Takes those that this call causes, and leaves the earlier ones.
  std::string errors_of(const std::function<void()>& call);

 private:
  Com<ID3D12InfoQueue> queue_;  // Null if the layer is off.
  bool verbose_;
  std::string earlier_;
};

}  // namespace tilecheck::d3d12
