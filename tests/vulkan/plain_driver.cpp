// Lavapipe, with the limits of Mesa's other drivers. Like Intel's, it allows no matrix while
// VK_NV_cooperative_matrix2 is enabled. Like NVK, it lets no pipeline require its one subgroup
// size. If PLAIN_DRIVER_STUMBLES is set, the first draw, or dispatch that has groups, does nothing.

#include <cstdlib>
#include <map>
#include <utility>

#include "over_lavapipe.h"

namespace {

void properties(VkPhysicalDevice device, VkPhysicalDeviceProperties2* all) {
  BASE(vkGetPhysicalDeviceProperties2)(device, all);
  FIND(all, Vulkan13Properties, VULKAN_1_3_PROPERTIES).requiredSubgroupSizeStages = 0;
  FIND(all, CooperativeMatrix2PropertiesNV, COOPERATIVE_MATRIX_2_PROPERTIES_NV)
      .cooperativeMatrixFlexibleDimensionsMaxDimension = 0;
}

bool stumbles() {
  static bool has_yet_to = std::getenv("PLAIN_DRIVER_STUMBLES") != nullptr;
  return std::exchange(has_yet_to, false);
}

void dispatch(VkCommandBuffer commands, std::uint32_t x, std::uint32_t y, std::uint32_t z) {
  if (x == 0 || !stumbles()) BASE(vkCmdDispatch)(commands, x, y, z);
}

void draw(VkCommandBuffer commands, std::uint32_t vertices, std::uint32_t instances,
          std::uint32_t first_vertex, std::uint32_t first_instance) {
  if (!stumbles()) BASE(vkCmdDraw)(commands, vertices, instances, first_vertex, first_instance);
}

}  // namespace

PFN_vkVoidFunction own_function(std::string_view name) {
  static const std::map<std::string_view, PFN_vkVoidFunction> functions = {
      OWN(vkGetPhysicalDeviceProperties2, properties), OWN(vkCmdDispatch, dispatch),
      OWN(vkCmdDraw, draw)};
  const auto found = functions.find(name);
  return found == functions.end() ? nullptr : found->second;
}
