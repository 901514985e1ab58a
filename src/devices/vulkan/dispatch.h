#pragma once

#include <chrono>
#include <memory>
#include <vector>

#include "devices/vulkan/context.h"
#include "devices/vulkan/memory.h"
#include "devices/vulkan/offer.h"
#include "devices/vulkan/pipelines.h"
#include "job/job.h"
#include "kernel/glsl.h"

namespace tilecheck::vulkan {

// Throws Declined if the target cannot express the kernel.
kernel::GlslShader shader_for(const kernel::Kernel& kernel, const kernel::GlslTarget& target);

// A dispatch whose shader is compiled.
class Dispatch {
 public:
  // Appends a buffer for scratch memory. Throws Declined or DeviceFailure.
  Dispatch(const Context& context, const Offer& offer, Pipelines& pipelines,
           const job::Dispatch& step, kernel::GlslShader shader, std::vector<job::Buffer>& buffers);

  const kernel::GlslShader& shader() const { return shader_; }
  // `buffers` gives the lengths of the views. Returns the time that the groups took.
  std::chrono::nanoseconds run(const Memory& memory, const std::vector<job::Buffer>& buffers) const;

 private:
  const kernel::Kernel& source() const { return *step_.shader->kernel; }
  const job::View& view_at(program::ResourceClass kind, std::uint32_t slot) const;
  void check_limits(const Offer& offer) const;
  Bytes push_constants(const std::vector<job::Buffer>& buffers) const;
  VkDescriptorSet bind(VkDescriptorPool pool, const Memory& memory,
                       const std::vector<job::Buffer>& buffers) const;

  const Context& context_;
  const job::Dispatch& step_;
  kernel::GlslShader shader_;
  std::vector<job::View> views_;  // By binding.
  std::shared_ptr<const Pipeline> pipeline_;
};

}  // namespace tilecheck::vulkan
