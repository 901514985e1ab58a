#pragma once

#include <vector>

#include "devices/vulkan/context.h"
#include "devices/vulkan/memory.h"
#include "job/job.h"
#include "kernel/glsl.h"

namespace tilecheck::vulkan {

// A layout conversion, by vkCmdConvertCooperativeVectorMatrixNV.
class Conversion {
 public:
  // Extends the buffers that are too short for an optimal layout. Throws Declined.
  Conversion(const Context& context, const kernel::GlslTarget& target,
             const job::LayoutConversion& step, std::vector<job::Buffer>& buffers);

  void run(const Memory& memory) const;
  // The same by vkConvertCooperativeVectorMatrixNV, which must give the same bytes.
  void run_on_host(std::vector<job::Buffer>& buffers) const;

 private:
  VkConvertCooperativeVectorMatrixInfoNV between(const job::MatrixInBuffer& source,
                                                 const job::MatrixInBuffer& destination) const;
  std::size_t make_room(const job::MatrixInBuffer& matrix, std::vector<job::Buffer>& buffers) const;

  const Context& context_;
  job::LayoutConversion step_;
  std::size_t source_size_ = 0;
  std::size_t destination_size_ = 0;
};

}  // namespace tilecheck::vulkan
