#pragma once

#include <cstdint>
#include <deque>
#include <vector>

#include "devices/d3d12/context.h"
#include "job/job.h"

namespace tilecheck::d3d12 {

// A buffer on the device, with the state that the commands so far leave it in.
struct Allocation {
  Com<ID3D12Resource> resource;
  std::uint64_t size = 0;
  D3D12_RESOURCE_STATES state = D3D12_RESOURCE_STATE_COMMON;

  // Records the barrier that lets the next command use it so, and see all earlier writes.
  void prepare(ID3D12GraphicsCommandList* list, D3D12_RESOURCE_STATES wanted);
};

// The device's copies of a job's buffers, and scratch buffers that live as long as they do.
class Memory {
 public:
  // Uploads each buffer, with zeros after it up to at least its capacity.
  Memory(Context& context, const std::vector<job::Buffer>& buffers,
         const std::vector<std::uint64_t>& capacities);

  Allocation& operator[](job::BufferId id) { return allocations_.at(index_of(id)); }
  Allocation& scratch(std::uint64_t size);
  // A copy of the buffer as it is now. No resource can be read-only and writable at once.
  Allocation& snapshot(ID3D12GraphicsCommandList* list, job::BufferId id);

  // Submits the context's list.
  void submit();
  void read_back(std::vector<job::Buffer>& buffers);

 private:
  Context& context_;
  std::deque<Allocation> allocations_;  // The job's buffers come first.
  std::vector<std::uint64_t> offsets_;  // Of each of those in a staging buffer, and then its size.
};

}  // namespace tilecheck::d3d12
