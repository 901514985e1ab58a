#include "devices/d3d12/debug_layer.h"

#include <fmt/core.h>

#include <utility>
#include <vector>

#include "support/bytes.h"
#include "support/error.h"
#include "support/printable.h"

namespace tilecheck::d3d12 {

DebugLayer::DebugLayer(ID3D12Device* device, const Options& options) : verbose_(options.verbose) {
  if (!options.debug_layer) return;
  queue_ = query_interface<ID3D12InfoQueue>(device);
  if (!queue_) throw Unavailable("the Direct3D 12 debug layer has no message queue");
}

std::string DebugLayer::take_errors() {
  if (!queue_) return {};
  std::string errors = std::exchange(earlier_, {});
  const UINT64 count = queue_->GetNumStoredMessagesAllowedByRetrievalFilter();
  for (UINT64 index = 0; index < count; ++index) {
    SIZE_T size = 0;
    if (FAILED(queue_->GetMessage(index, nullptr, &size))) continue;
    // The text is stored behind the message.
    std::vector<D3D12_MESSAGE> storage(divide_up<SIZE_T>(size, sizeof(D3D12_MESSAGE)));
    if (FAILED(queue_->GetMessage(index, storage.data(), &size))) continue;
    const std::string text = printable(storage.front().pDescription);
    if (verbose_) fmt::print(stderr, "d3d12: debug layer: {}\n", text);
    if (storage.front().Severity <= D3D12_MESSAGE_SEVERITY_ERROR) errors += "; " + text;
  }
  queue_->ClearStoredMessages();
  return errors;
}

std::string DebugLayer::errors_of(const std::function<void()>& call) {
  std::string earlier = take_errors();
  call();
  std::string own = take_errors();
  earlier_ = std::move(earlier);
  return own;
}

}  // namespace tilecheck::d3d12
