#include "devices/vulkan/context.h"

#include <array>
#include <cmath>

namespace tilecheck::vulkan {
namespace {

std::uint32_t compute_family(const Api& api, VkPhysicalDevice adapter) {
  std::uint32_t count = 0;
  api.GetPhysicalDeviceQueueFamilyProperties(adapter, &count, nullptr);
  std::vector<VkQueueFamilyProperties> families(count);
  api.GetPhysicalDeviceQueueFamilyProperties(adapter, &count, families.data());
  for (std::uint32_t i = 0; i < count; ++i) {
    if ((families[i].queueFlags & VK_QUEUE_COMPUTE_BIT) != 0 &&
        families[i].timestampValidBits != 0) {
      return i;
    }
  }
  throw job::DeviceFailure(Stage::Caps, "the device has no compute queue with timestamps");
}

}  // namespace

Context::Context(const Api& api, const Adapter& adapter) : api_(api), adapter_(adapter) {
  const std::uint32_t family = compute_family(api, adapter.handle());
  const float priority = 1;
  const VkDeviceQueueCreateInfo queue{.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                      .queueFamilyIndex = family,
                                      .queueCount = 1,
                                      .pQueuePriorities = &priority};
  const VkDeviceCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
      .pNext = &adapter.features().core,
      .queueCreateInfoCount = 1,
      .pQueueCreateInfos = &queue,
      .enabledExtensionCount = static_cast<std::uint32_t>(adapter.extensions().size()),
      .ppEnabledExtensionNames = adapter.extensions().data()};
  VkDevice created = nullptr;
  check(api.CreateDevice(adapter.handle(), &info, nullptr, &created), "vkCreateDevice");
  device_ = {created, [&api](VkDevice handle) { api.DestroyDevice(handle, nullptr); }};
  api.GetDeviceQueue(created, family, 0, &queue_);

  pool_ = create("vkCreateCommandPool", api.CreateCommandPool, api.DestroyCommandPool,
                 {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, .queueFamilyIndex = family});
  const VkCommandBufferAllocateInfo one{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                        .commandPool = pool_.get(),
                                        .commandBufferCount = 1};
  check(api.AllocateCommandBuffers(created, &one, &commands_), "vkAllocateCommandBuffers");
  timestamps_ = create("vkCreateQueryPool", api.CreateQueryPool, api.DestroyQueryPool,
                       {.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                        .queryType = VK_QUERY_TYPE_TIMESTAMP,
                        .queryCount = 2});
}

std::chrono::nanoseconds Context::time(const std::function<void(VkCommandBuffer)>& record) const {
  submit([&](VkCommandBuffer commands) {
    api_.CmdResetQueryPool(commands, timestamps_.get(), 0, 2);
    api_.CmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, timestamps_.get(), 0);
    record(commands);
    api_.CmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, timestamps_.get(), 1);
  });
  std::array<std::uint64_t, 2> ticks{};
  check(api_.GetQueryPoolResults(device(), timestamps_.get(), 0, 2, sizeof ticks, ticks.data(),
                                 sizeof ticks[0], VK_QUERY_RESULT_64_BIT),
        "vkGetQueryPoolResults");
  const auto elapsed = static_cast<double>(ticks[1] - ticks[0]);
  return std::chrono::nanoseconds(std::llround(elapsed * adapter_.limits().timestampPeriod));
}

void Context::submit(const std::function<void(VkCommandBuffer)>& record) const {
  check(api_.ResetCommandPool(device(), pool_.get(), 0), "vkResetCommandPool");
  const VkCommandBufferBeginInfo begin{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                       .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
  check(api_.BeginCommandBuffer(commands_, &begin), "vkBeginCommandBuffer");
  record(commands_);
  const VkMemoryBarrier barrier{
      .sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
      .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
      .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT};
  api_.CmdPipelineBarrier(commands_, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                          VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1,
                          &barrier, 0, nullptr, 0, nullptr);
  check(api_.EndCommandBuffer(commands_), "vkEndCommandBuffer");
  const VkSubmitInfo info{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                          .commandBufferCount = 1,
                          .pCommandBuffers = &commands_};
  check(api_.QueueSubmit(queue_, 1, &info, nullptr), "vkQueueSubmit");
  check(api_.QueueWaitIdle(queue_), "vkQueueWaitIdle");
}

}  // namespace tilecheck::vulkan
