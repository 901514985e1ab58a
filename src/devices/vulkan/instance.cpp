#include "devices/vulkan/instance.h"

#include <array>
#include <utility>

#include "job/device.h"
#include "support/error.h"
#include "support/library.h"

namespace tilecheck::vulkan {
namespace {

constexpr const char* kValidationLayer = "VK_LAYER_KHRONOS_validation";
constexpr const char* kNoDriver =
    "no Vulkan driver with a device was found; install one, or name its manifest in "
    "VK_ADD_DRIVER_FILES";

VkInstance create_instance(PFN_vkGetInstanceProcAddr find, bool validate) {
  const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                      .pApplicationName = "tilecheck",
                                      .apiVersion = VK_API_VERSION_1_3};
  VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                            .pApplicationInfo = &application};
  // The layer would fall silent about a rule after ten messages, and later cases would pass.
  const VkBool32 off = VK_FALSE;
  const VkLayerSettingEXT no_limit{kValidationLayer, "enable_message_limit",
                                   VK_LAYER_SETTING_TYPE_BOOL32_EXT, 1, &off};
  const VkLayerSettingsCreateInfoEXT settings{
      .sType = VK_STRUCTURE_TYPE_LAYER_SETTINGS_CREATE_INFO_EXT,
      .settingCount = 1,
      .pSettings = &no_limit};
  const std::array extensions = {VK_EXT_DEBUG_UTILS_EXTENSION_NAME};
  if (validate) {
    info.pNext = &settings;
    info.enabledLayerCount = 1;
    info.ppEnabledLayerNames = &kValidationLayer;
    info.enabledExtensionCount = extensions.size();
    info.ppEnabledExtensionNames = extensions.data();
  }
  VkInstance instance = nullptr;
  const auto create = reinterpret_cast<PFN_vkCreateInstance>(find(nullptr, "vkCreateInstance"));
  switch (const VkResult result = create(&info, nullptr, &instance)) {
    case VK_SUCCESS: return instance;
    case VK_ERROR_INCOMPATIBLE_DRIVER: throw Unavailable(kNoDriver);
    case VK_ERROR_LAYER_NOT_PRESENT:
      throw Unavailable(
          "the Vulkan loader cannot load a layer; --validate needs VK_LAYER_KHRONOS_validation, "
          "whose folder VK_ADD_LAYER_PATH can name");
    default: throw Unavailable("vkCreateInstance gave " + describe(result));
  }
}

bool is_mistaken(std::string_view message) {
  const auto has = [&](std::string_view part) {
    return message.find(part) != std::string_view::npos;
  };
  // The layer (1.4.341) forgets that VK_NV_cooperative_vector gives these types under other names.
  if (has("ConvertCooperativeVectorMatrixNV") &&
      has("_EXT) requires the extensions VK_EXT_shader_float8.")) {
    return true;
  }
  // We never call this. The warning is about the loader or another layer.
  return has("vkGetDeviceProcAddr()");
}

}  // namespace

Instance::Instance(bool validate) {
  const auto find = Library::load("libvulkan.so.1", "the Vulkan device needs the Vulkan loader")
                        .get<PFN_vkGetInstanceProcAddr>("vkGetInstanceProcAddr");
  VkInstance instance = create_instance(find, validate);
#define TILECHECK_LOAD(name) api_.name = reinterpret_cast<PFN_vk##name>(find(instance, "vk" #name));
  TILECHECK_VULKAN_FUNCTIONS(TILECHECK_LOAD)
#undef TILECHECK_LOAD
  instance_ = {instance, [this](VkInstance handle) { api_.DestroyInstance(handle, nullptr); }};
  if (validate) listen();

  // A driver that is installed for absent hardware makes this fail, or find nothing.
  try {
    devices_ = enumerate("vkEnumeratePhysicalDevices", VkPhysicalDevice{},
                         api_.EnumeratePhysicalDevices, instance);
  } catch (const job::DeviceFailure& failure) {
    throw Unavailable(std::string(kNoDriver) + " (" + failure.what() + ")");
  }
  if (devices_.empty()) throw Unavailable(kNoDriver);
}

void Instance::listen() {
  const VkDebugUtilsMessengerCreateInfoEXT info{
      .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
      .messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT |
                         VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
      .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT,
      .pfnUserCallback = hear,
      .pUserData = this};
  VkDebugUtilsMessengerEXT messenger = nullptr;
  check(api_.CreateDebugUtilsMessengerEXT(instance_.get(), &info, nullptr, &messenger),
        "vkCreateDebugUtilsMessengerEXT");
  messenger_ = {messenger, [this](VkDebugUtilsMessengerEXT handle) {
                  api_.DestroyDebugUtilsMessengerEXT(instance_.get(), handle, nullptr);
                }};
}

VkBool32 Instance::hear(VkDebugUtilsMessageSeverityFlagBitsEXT, VkDebugUtilsMessageTypeFlagsEXT,
                        const VkDebugUtilsMessengerCallbackDataEXT* message, void* self) {
  if (is_mistaken(message->pMessage)) return VK_FALSE;
  auto& instance = *static_cast<Instance*>(self);
  const std::scoped_lock lock(instance.mutex_);
  if (!instance.messages_.empty()) instance.messages_ += '\n';
  instance.messages_ += message->pMessage;
  return VK_FALSE;
}

void Instance::check_messages() {
  const std::scoped_lock lock(mutex_);
  if (!messages_.empty()) throw job::DeviceFailure(Stage::Validation, std::exchange(messages_, {}));
}

}  // namespace tilecheck::vulkan
