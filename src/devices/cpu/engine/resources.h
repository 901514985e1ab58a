#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <vector>

#include "devices/cpu/linalg/operands.h"
#include "job/job.h"

namespace tilecheck::cpu {

// What a handle stands for.
struct Resource {
  const job::Binding* binding = nullptr;
  Memory readable;
  Memory writable;  // Empty, unless the view may be written.
  std::uint8_t* counter = nullptr;
  std::size_t buffer = 0;    // Among those of the job.
  bool is_constant = false;  // No view of the dispatch can write its buffer.
};

// A dispatch's bindings. Handle 0, and any number that is no handle, has no bytes.
class Resources {
 public:
  // Throws InputError if a view is not within its buffer.
  Resources(const job::Dispatch& dispatch, std::vector<job::Buffer>& buffers);

  const Resource& operator[](std::uint32_t handle) const {
    return resources_[handle < resources_.size() ? handle : 0];
  }

  // Both throw InputError if nothing is bound there.
  std::uint32_t handle(const program::ResourceRange& range, std::uint32_t number) const;
  std::uint32_t heap_handle(std::uint32_t index) const;

 private:
  std::vector<Resource> resources_;
  std::map<program::Register, std::uint32_t> registers_;
  std::map<std::uint32_t, std::uint32_t> heap_;
};

// Throws InputError for an id that the job does not have.
job::Buffer& buffer_at(std::vector<job::Buffer>& buffers, job::BufferId id);

}  // namespace tilecheck::cpu
