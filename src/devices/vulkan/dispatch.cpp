#include "devices/vulkan/dispatch.h"

#include <fmt/core.h>

#include <algorithm>

#include "support/error.h"
#include "support/ids.h"
#include "worker/stage.h"

namespace tilecheck::vulkan {
namespace {

using Kind = glsl::Descriptor::Kind;

constexpr std::uint64_t kMaxScratchBytes = 1U << 30;
constexpr std::size_t kWord = sizeof(std::uint32_t);

std::uint64_t length_of(const job::View& view, const std::vector<job::Buffer>& buffers) {
  const job::Buffer& buffer = buffers.at(index_of(view.buffer));
  const std::uint64_t size = buffer.bytes.size();
  if (view.offset > size || view.length.value_or(0) > size - view.offset) {
    throw InputError(fmt::format("a view reaches past the end of {}", buffer.name));
  }
  const std::uint64_t length = view.length.value_or(size - view.offset);
  const bool is_constant = view.kind == program::ResourceKind::Constant;
  return is_constant ? std::min<std::uint64_t>(length, glsl::kMaxUniformBytes) : length;
}

void at_most(std::uint64_t count, std::string_view things, std::uint64_t limit) {
  if (count <= limit) return;
  throw job::Declined(fmt::format("{} {}: the Vulkan device allows {}", count, things, limit));
}

}  // namespace

Dispatch::Dispatch(const Context& context, Pipelines& pipelines, const job::Dispatch& step,
                   glsl::Shader shader, std::vector<job::Buffer>& buffers)
    : context_(context), step_(step), shader_(std::move(shader)) {
  for (const glsl::Descriptor& descriptor : shader_.signature.descriptors) {
    ranges_.push_back(range_of(descriptor, buffers));
  }
  check_limits();
  pipeline_ = pipelines.get(shader_);
}

const job::View& Dispatch::view_of(const glsl::Descriptor& descriptor) const {
  const glsl::Descriptor view{Kind::View, descriptor.place, descriptor.in_heap};
  for (const job::Binding& binding : step_.bindings) {
    const bool has_it = descriptor.kind == Kind::View || binding.view.counter;
    if (glsl::descriptor_of(binding) == view && has_it) return binding.view;
  }
  throw InputError(fmt::format("the shader uses the {}, which is not bound", describe(descriptor)));
}

Bytes Dispatch::lengths(const std::vector<job::Buffer>& buffers) const {
  const std::vector<glsl::Descriptor>& descriptors = shader_.signature.descriptors;
  Bytes words(kWord * round_up<std::size_t>(descriptors.size(), 4));
  for (std::size_t i = 0; i < descriptors.size(); ++i) {
    if (descriptors[i].kind != Kind::View) continue;
    write_unaligned(&words[kWord * i],
                    static_cast<std::uint32_t>(length_of(view_of(descriptors[i]), buffers)));
  }
  return words;
}

Dispatch::Range Dispatch::range_of(const glsl::Descriptor& descriptor,
                                   std::vector<job::Buffer>& buffers) {
  const auto add = [&](Bytes bytes) {
    const std::uint64_t size = bytes.size();
    return Range{
        append<job::BufferId>(buffers, job::Buffer{describe(descriptor), std::move(bytes)}), 0,
        size};
  };
  switch (descriptor.kind) {
    case Kind::View: {
      const job::View& view = view_of(descriptor);
      const std::uint64_t before = view.offset % glsl::kDescriptorAlignment;
      return {view.buffer, view.offset - before, before + length_of(view, buffers)};
    }
    case Kind::Counter: return {*view_of(descriptor).counter, 0, kWord};
    case Kind::Lengths: return add(lengths(buffers));
    case Kind::Status: {
      const Range range = add(Bytes(kWord));
      status_ = range.buffer;
      return range;
    }
    case Kind::Scratch: break;
  }
  std::uint64_t bytes = shader_.signature.scratch_bytes_per_group;
  for (const std::uint32_t groups : step_.groups) {
    bytes *= groups;
    at_most(bytes, "bytes of scratch memory for emulated operations", kMaxScratchBytes);
  }
  return add(Bytes(bytes));
}

void Dispatch::check_limits() const {
  const VkPhysicalDeviceLimits& limits = context_.adapter().limits();
  const glsl::Signature& signature = shader_.signature;
  const std::size_t uniforms = std::ranges::count_if(signature.descriptors, glsl::is_uniform);
  at_most(uniforms, "uniform buffers", limits.maxPerStageDescriptorUniformBuffers);
  at_most(ranges_.size() - uniforms, "storage buffers", limits.maxPerStageDescriptorStorageBuffers);
  for (std::size_t i = 0; i < ranges_.size(); ++i) {
    at_most(ranges_[i].length, "bytes in a view",
            is_uniform(signature.descriptors[i]) ? limits.maxUniformBufferRange
                                                 : limits.maxStorageBufferRange);
  }
  for (std::size_t axis = 0; axis < step_.groups.size(); ++axis) {
    at_most(step_.groups[axis], "groups", limits.maxComputeWorkGroupCount[axis]);
  }
  at_most(signature.group_size, "threads in a group",
          context_.adapter().max_group_size(signature.wave_size));
}

VkDescriptorSet Dispatch::bind(VkDescriptorPool pool, const Memory& memory) const {
  VkDescriptorSetLayout layout = pipeline_->bindings.get();
  const VkDescriptorSetAllocateInfo info{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                         .descriptorPool = pool,
                                         .descriptorSetCount = 1,
                                         .pSetLayouts = &layout};
  VkDescriptorSet set = nullptr;
  check(context_.api().AllocateDescriptorSets(context_.device(), &info, &set),
        "vkAllocateDescriptorSets");
  for (std::uint32_t i = 0; i < ranges_.size(); ++i) {
    const auto range = memory.range(ranges_[i].buffer, ranges_[i].offset, ranges_[i].length);
    const VkWriteDescriptorSet write{
        .sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
        .dstSet = set,
        .dstBinding = i,
        .descriptorCount = 1,
        .descriptorType = descriptor_type(shader_.signature.descriptors[i]),
        .pBufferInfo = &range};
    context_.api().UpdateDescriptorSets(context_.device(), 1, &write, 0, nullptr);
  }
  return set;
}

std::chrono::nanoseconds Dispatch::submit(const Memory& memory,
                                          std::array<std::uint32_t, 3> groups) const {
  const Api& api = context_.api();
  const std::uint32_t count = std::max(static_cast<std::uint32_t>(ranges_.size()), 1U);
  const std::array<VkDescriptorPoolSize, 2> sizes = {
      {{VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, count}, {VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, count}}};
  const auto pool =
      context_.create("vkCreateDescriptorPool", api.CreateDescriptorPool, api.DestroyDescriptorPool,
                      {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                       .maxSets = 1,
                       .poolSizeCount = sizes.size(),
                       .pPoolSizes = sizes.data()});
  VkDescriptorSet set = bind(pool.get(), memory);
  return context_.time([&](VkCommandBuffer commands) {
    api.CmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline_->pipeline.get());
    api.CmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline_->layout.get(), 0,
                              1, &set, 0, nullptr);
    api.CmdDispatch(commands, groups[0], groups[1], groups[2]);
  });
}

void Dispatch::finish_compiling(const Memory& memory) const {
  const InStage stage(Stage::Pipeline);
  submit(memory, {0, 1, 1});
}

std::chrono::nanoseconds Dispatch::run(const Memory& memory) const {
  const InStage stage(Stage::Dispatch);
  return submit(memory, step_.groups);
}

const glsl::Trap* Dispatch::trap(const Memory& memory) const {
  const std::uint32_t number = status_ ? memory.first_word(*status_) : 0;
  if (number == 0) return nullptr;
  if (number <= shader_.traps.size()) return &shader_.traps[number - 1];
  // A file of GLSL does not say what its traps mean.
  throw job::Declined(fmt::format("the shader ran into its trap {}", number));
}

}  // namespace tilecheck::vulkan
