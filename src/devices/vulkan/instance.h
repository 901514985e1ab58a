#pragma once

#include <mutex>
#include <string>
#include <vector>

#include "devices/vulkan/api.h"

namespace tilecheck::vulkan {

// The loader, its functions, and what the validation layer has to say.
class Instance {
 public:
  // Throws Unavailable without a loader or a driver, or without the layer if it is asked for.
  explicit Instance(bool validate);

  const Api& api() const { return api_; }
  // There is at least one.
  const std::vector<VkPhysicalDevice>& devices() const { return devices_; }

  // Throws DeviceFailure with the layer's messages since the last call, if there are any.
  void check_messages();

 private:
  static VKAPI_ATTR VkBool32 VKAPI_CALL hear(VkDebugUtilsMessageSeverityFlagBitsEXT,
                                             VkDebugUtilsMessageTypeFlagsEXT,
                                             const VkDebugUtilsMessengerCallbackDataEXT* message,
                                             void* self);
  void listen();

  std::mutex mutex_;
  std::string messages_;
  Api api_;
  Owned<VkInstance> instance_;
  Owned<VkDebugUtilsMessengerEXT> messenger_;
  std::vector<VkPhysicalDevice> devices_;
};

}  // namespace tilecheck::vulkan
