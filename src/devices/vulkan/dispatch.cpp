#include "devices/vulkan/dispatch.h"

#include <fmt/core.h>

#include <algorithm>

#include "support/error.h"
#include "support/ids.h"
#include "worker/stage.h"

namespace tilecheck::vulkan {
namespace {

using program::ResourceClass;

std::uint64_t length_of(const job::View& view, const std::vector<job::Buffer>& buffers) {
  const job::Buffer& buffer = buffers.at(index_of(view.buffer));
  const std::uint64_t size = buffer.bytes.size();
  if (view.offset > size || view.length.value_or(0) > size - view.offset) {
    throw InputError(fmt::format("a view reaches past the end of {}", buffer.name));
  }
  return view.length.value_or(size - view.offset);
}

std::size_t push_constant_bytes(const kernel::Kernel& kernel) {
  return 4 * (kernel.parameters.size() + (kernel.needs_bounds_checks ? kernel.buffers.size() : 0));
}

}  // namespace

kernel::GlslShader shader_for(const kernel::Kernel& kernel, const kernel::GlslTarget& target) {
  try {
    return kernel::write_glsl(kernel, target);
  } catch (const kernel::Inexpressible& obstacle) {
    throw job::Declined(obstacle.what());
  }
}

Dispatch::Dispatch(const Context& context, const Offer& offer, Pipelines& pipelines,
                   const job::Dispatch& step, kernel::GlslShader shader,
                   std::vector<job::Buffer>& buffers)
    : context_(context), step_(step), shader_(std::move(shader)) {
  for (const kernel::Buffer& buffer : source().buffers) {
    views_.push_back(
        view_at(buffer.writable ? ResourceClass::Uav : ResourceClass::Srv, buffer.slot));
  }
  Bytes scratch(std::size_t{shader_.scratch_bytes_per_group} * step.groups[0]);
  views_.push_back({append<job::BufferId>(buffers, job::Buffer{"scratch", std::move(scratch)})});
  check_limits(offer);
  pipeline_ = pipelines.get(source(), shader_.text);
}

const job::View& Dispatch::view_at(ResourceClass kind, std::uint32_t slot) const {
  const auto found =
      std::ranges::find(step_.bindings, program::Register{kind, 0, slot}, &job::Binding::place);
  if (found == step_.bindings.end()) throw InputError("a buffer of the kernel is not bound");
  return found->view;
}

void Dispatch::check_limits(const Offer& offer) const {
  const VkPhysicalDeviceLimits& limits = context_.adapter().limits();
  const auto at_most = [](std::size_t count, std::string_view things, std::uint32_t limit) {
    if (count <= limit) return;
    throw job::Declined(fmt::format("{} {}: the driver allows {}", count, things, limit));
  };
  at_most(views_.size(), "storage buffers", limits.maxPerStageDescriptorStorageBuffers);
  at_most(push_constant_bytes(source()), "bytes of push constants", limits.maxPushConstantsSize);
  at_most(step_.groups[0], "groups", limits.maxComputeWorkGroupCount[0]);
  at_most(source().group_size, "threads in a group", offer.limits.max_group_size);
  if (source().wave_size != offer.limits.min_wave_size) {
    throw job::Declined(fmt::format("wave size {}: the driver's matrices are listed for {}",
                                    source().wave_size, offer.limits.min_wave_size));
  }
  const VkDeviceSize alignment =
      std::max<VkDeviceSize>(limits.minStorageBufferOffsetAlignment, shader_.view_alignment);
  for (const job::View& view : views_) {
    if (view.offset % alignment == 0) continue;
    throw job::Declined(fmt::format("a view starts at byte {}, and Vulkan needs a multiple of {}",
                                    view.offset, alignment));
  }
}

Bytes Dispatch::push_constants(const std::vector<job::Buffer>& buffers) const {
  Bytes constants(push_constant_bytes(source()));
  const std::size_t parameters = 4 * source().parameters.size();
  if (parameters != 0) {
    const job::View& view = view_at(ResourceClass::Cbv, 0);
    if (length_of(view, buffers) < parameters) throw InputError("a parameter has no value");
    std::copy_n(&buffers[index_of(view.buffer)].bytes[view.offset], parameters, constants.begin());
  }
  for (std::size_t at = parameters, i = 0; at < constants.size(); at += 4, ++i) {
    write_unaligned(&constants[at], static_cast<std::uint32_t>(length_of(views_[i], buffers)));
  }
  return constants;
}

VkDescriptorSet Dispatch::bind(VkDescriptorPool pool, const Memory& memory,
                               const std::vector<job::Buffer>& buffers) const {
  VkDescriptorSetLayout layout = pipeline_->bindings.get();
  const VkDescriptorSetAllocateInfo info{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                         .descriptorPool = pool,
                                         .descriptorSetCount = 1,
                                         .pSetLayouts = &layout};
  VkDescriptorSet set = nullptr;
  check(context_.api().AllocateDescriptorSets(context_.device(), &info, &set),
        "vkAllocateDescriptorSets");
  for (std::uint32_t i = 0; i < views_.size(); ++i) {
    const job::View& view = views_[i];
    const auto range = memory.range(view.buffer, view.offset, length_of(view, buffers));
    const VkWriteDescriptorSet write{.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                     .dstSet = set,
                                     .dstBinding = i,
                                     .descriptorCount = 1,
                                     .descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                                     .pBufferInfo = &range};
    context_.api().UpdateDescriptorSets(context_.device(), 1, &write, 0, nullptr);
  }
  return set;
}

std::chrono::nanoseconds Dispatch::run(const Memory& memory,
                                       const std::vector<job::Buffer>& buffers) const {
  const Api& api = context_.api();
  const VkDescriptorPoolSize size{VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                                  static_cast<std::uint32_t>(views_.size())};
  const auto pool =
      context_.create("vkCreateDescriptorPool", api.CreateDescriptorPool, api.DestroyDescriptorPool,
                      {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                       .maxSets = 1,
                       .poolSizeCount = 1,
                       .pPoolSizes = &size});
  VkDescriptorSet set = bind(pool.get(), memory, buffers);
  const Bytes constants = push_constants(buffers);
  VkPipelineLayout layout = pipeline_->layout.get();
  const auto dispatch = [&](std::uint32_t groups, Stage stage) {
    const InStage in_stage(stage);
    context_.submit([&](VkCommandBuffer commands) {
      api.CmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline_->pipeline.get());
      api.CmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, layout, 0, 1, &set, 0,
                                nullptr);
      if (!constants.empty()) {
        api.CmdPushConstants(commands, layout, VK_SHADER_STAGE_COMPUTE_BIT, 0,
                             static_cast<std::uint32_t>(constants.size()), constants.data());
      }
      api.CmdDispatch(commands, groups, 1, 1);
    });
  };
  // lavapipe compiles at the first dispatch, even at one without groups.
  if (context_.adapter().is_software()) dispatch(0, Stage::Pipeline);
  const auto start = std::chrono::steady_clock::now();
  dispatch(step_.groups[0], Stage::Dispatch);
  return std::chrono::steady_clock::now() - start;
}

}  // namespace tilecheck::vulkan
