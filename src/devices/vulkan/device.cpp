#include "devices/vulkan/device.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <functional>
#include <variant>

#include "devices/vulkan/capabilities.h"
#include "devices/vulkan/conversion.h"
#include "devices/vulkan/dispatch.h"
#include "devices/vulkan/instance.h"
#include "devices/vulkan/offer.h"
#include "support/error.h"

namespace tilecheck::vulkan {
namespace {

using Adapters = std::vector<std::unique_ptr<Adapter>>;

Adapters adapters_of(const Instance& instance) {
  Adapters adapters;
  for (VkPhysicalDevice handle : instance.devices()) {
    adapters.push_back(std::make_unique<Adapter>(instance.api(), handle, adapters.size()));
  }
  return adapters;
}

// The best, even if it is unfit.
std::size_t default_number(const Adapters& adapters) {
  const auto rank = [](const auto& adapter) {
    return std::pair(adapter->missing().has_value(), adapter->is_software());
  };
  return std::ranges::min_element(adapters, {}, rank) - adapters.begin();
}

std::optional<std::size_t> asked_number(const Options& options) {
  if (!options.adapter) return std::nullopt;
  const std::string& text = *options.adapter;
  std::size_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size()) {
    throw InputError(fmt::format(
        "unknown device 'vulkan:{}'; use vulkan, or vulkan:N as `tilecheck devices` lists it",
        text));
  }
  return number;
}

std::unique_ptr<Adapter> choose(const Instance& instance, std::optional<std::size_t> asked) {
  Adapters adapters = adapters_of(instance);
  const std::size_t number = asked.value_or(default_number(adapters));
  if (number >= adapters.size()) {
    std::string present;
    for (const auto& adapter : adapters) {
      const job::DeviceInfo info = adapter->info();
      present += fmt::format("{}{} ({})", present.empty() ? "" : ", ", info.name, info.description);
    }
    throw Unavailable(fmt::format("there is no vulkan:{}; this machine has {}", number, present));
  }
  if (const auto missing = adapters[number]->missing()) {
    const job::DeviceInfo info = adapters[number]->info();
    throw Unavailable(
        fmt::format("{} ({}, {}) lacks {}", info.name, info.description, info.driver, *missing));
  }
  return std::move(adapters[number]);
}

job::DriverShader translate(const kernel::Kernel& kernel, const kernel::GlslTarget& target,
                            const compile::FloatControls& controls) {
  const std::string glsl = shader_for(kernel, target).text;
  const std::vector<std::uint32_t> spirv = spirv_of(glsl, controls);
  const auto* first = reinterpret_cast<const std::uint8_t*>(spirv.data());
  return {"GLSL", glsl, Bytes(first, first + 4 * spirv.size())};
}

class VulkanDevice final : public job::Device {
 public:
  VulkanDevice(std::optional<std::size_t> number, bool validate)
      : instance_(validate),
        adapter_(choose(instance_, number)),
        offer_(read_offer(instance_.api(), *adapter_)),
        capabilities_(capability_table(offer_.limits, offer_.target)),
        context_(instance_.api(), *adapter_),
        memory_(context_),
        pipelines_(context_, instance_, offer_.float_controls),
        info_(adapter_->info()) {
    if (!number) info_.name = "vulkan";
    info_.details["compiler"] = compile::glslang_version();
    instance_.check_messages();
  }

  job::DeviceInfo info() const override { return info_; }
  const caps::Capabilities& capabilities() const override { return capabilities_; }

  std::optional<job::DriverShader> driver_shader(const job::Dispatch& dispatch) const override {
    return translate(*dispatch.shader->kernel, offer_.target, offer_.float_controls);
  }

  job::Execution run(job::Job job) override {
    return validated(job, [&](const Conversion& conversion) { conversion.run(memory_); });
  }

  std::vector<job::Suspect> suspects(const job::Job& given) override {
    const auto converts = [](const job::Step& step) {
      return std::holds_alternative<job::LayoutConversion>(step);
    };
    if (std::ranges::none_of(given.steps, converts)) return {};
    job::Job job = given;
    bool differs = false;
    job::Execution execution = validated(job, [&](const Conversion& conversion) {
      memory_.download(job.buffers);
      std::vector<job::Buffer> by_command = job.buffers;
      conversion.run(memory_);
      memory_.download(by_command);
      conversion.run_on_host(job.buffers);
      memory_.upload(job.buffers);
      differs |= !std::ranges::equal(job.buffers, by_command, {}, &job::Buffer::bytes,
                                     &job::Buffer::bytes);
    });
    if (!differs) return {};
    return {{Stage::Conversion, "the case passes if the host converts the layout",
             std::move(execution)}};
  }

 private:
  using Convert = std::function<void(const Conversion&)>;

  job::Execution validated(job::Job& job, const Convert& convert) {
    try {
      job::Execution execution = execute(job, convert);
      instance_.check_messages();
      return execution;
    } catch (const job::DeviceLost&) {
      throw;
    } catch (...) {
      // A message explains more than its consequence does, and must not reach the next job.
      instance_.check_messages();
      throw;
    }
  }

  job::Execution execute(job::Job& job, const Convert& convert) {
    const std::size_t own_buffers = job.buffers.size();
    std::vector<std::variant<Dispatch, Conversion>> steps;
    for (const job::Step& step : job.steps) {
      if (const auto* dispatch = std::get_if<job::Dispatch>(&step)) {
        const auto& kernel = dispatch->shader->kernel;
        if (!kernel) throw job::Declined("a Vulkan device cannot run DXIL");
        steps.emplace_back(Dispatch(context_, offer_, pipelines_, *dispatch,
                                    shader_for(*kernel, offer_.target), job.buffers));
      } else {
        steps.emplace_back(Conversion(context_, offer_.target,
                                      std::get<job::LayoutConversion>(step), job.buffers));
      }
    }
    job::Execution execution;
    memory_.upload(job.buffers);
    for (const auto& step : steps) {
      if (const auto* dispatch = std::get_if<Dispatch>(&step)) {
        execution.dispatch_time += dispatch->run(memory_, job.buffers);
        execution.sums_are_unspecified |= dispatch->shader().multiplies;
        std::ranges::copy(dispatch->shader().emulated, std::back_inserter(execution.emulated));
      } else {
        convert(std::get<Conversion>(step));
      }
    }
    job.buffers.resize(own_buffers);
    memory_.download(job.buffers);
    execution.buffers = std::move(job.buffers);
    return execution;
  }

  Instance instance_;
  std::unique_ptr<Adapter> adapter_;
  Offer offer_;
  caps::TableCapabilities capabilities_;
  Context context_;
  Memory memory_;
  Pipelines pipelines_;
  job::DeviceInfo info_;
};

}  // namespace

std::unique_ptr<job::Device> make_device(const Options& options) {
  const auto cannot_open = [](const std::exception& cause) {
    return Unavailable(fmt::format("cannot open the Vulkan device: {}", cause.what()));
  };
  try {
    return std::make_unique<VulkanDevice>(asked_number(options), options.validate);
  } catch (const job::DeviceFailure& failure) {
    throw cannot_open(failure);
  } catch (const job::DeviceLost& loss) {
    throw cannot_open(loss);
  }
}

job::DriverShader shader_for_ideal_driver(const kernel::Kernel& kernel) {
  const std::vector<std::uint32_t> widths = {16, 32, 64};
  return translate(kernel, kernel::ideal_target(kernel), {widths, widths, widths});
}

std::vector<job::DeviceInfo> list_adapters() {
  try {
    const Instance instance(false);
    const Adapters adapters = adapters_of(instance);
    std::vector<job::DeviceInfo> found;
    if (const Adapter& best = *adapters[default_number(adapters)]; !best.missing()) {
      found.push_back({.name = "vulkan", .description = "The same as " + best.info().name});
    }
    for (const auto& adapter : adapters) {
      job::DeviceInfo& info = found.emplace_back(adapter->info());
      if (const auto missing = adapter->missing()) info.description += ", which lacks " + *missing;
    }
    return found;
  } catch (const Unavailable&) {
    return {};
  }
}

}  // namespace tilecheck::vulkan
