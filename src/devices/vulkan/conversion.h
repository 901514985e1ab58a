#pragma once

#include <cstdint>
#include <vector>

#include "devices/vulkan/context.h"
#include "devices/vulkan/glsl/target.h"
#include "devices/vulkan/memory.h"
#include "job/job.h"

namespace tilecheck::vulkan {

// The bytes that the driver gives a matrix in an optimal layout.
std::uint64_t optimal_size(const Context& context, ComponentType component, Shape shape,
                           MatrixLayout layout);

// A layout conversion, by vkCmdConvertCooperativeVectorMatrixNV.
class Conversion {
 public:
  // Extends the buffers that are too short for an optimal layout, and appends those for copies.
  // Throws Declined.
  Conversion(const Context& context, const glsl::Target& target, const job::LayoutConversion& step,
             std::vector<job::Buffer>& buffers);

  void run(const Memory& memory) const;
  // The same by vkConvertCooperativeVectorMatrixNV, which must give the same bytes.
  void run_on_host(std::vector<job::Buffer>& buffers) const;

 private:
  // Vulkan asks more of a matrix's start and stride than Direct3D does. One that falls short is
  // converted from, or to, a copy.
  struct Side {
    job::MatrixInBuffer given;
    job::MatrixInBuffer converted;
    Lines lines;
    std::size_t size = 0;  // Of `converted`.

    bool is_copied() const { return converted.buffer != given.buffer; }
  };

  Side side_of(const job::MatrixInBuffer& matrix, std::vector<job::Buffer>& buffers) const;

  const Context& context_;
  job::LayoutConversion step_;
  Side source_;
  Side destination_;
};

}  // namespace tilecheck::vulkan
