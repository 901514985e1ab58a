#include "devices/vulkan/device.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <variant>

#include "devices/vulkan/executor.h"
#include "support/add_once.h"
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

Bytes binary_of(const std::string& text, const job::Dispatch& dispatch,
                const compile::FloatControls& controls) {
  const std::vector<std::uint32_t> spirv = spirv_of(text, dispatch.shader->program.stage, controls);
  const auto* first = reinterpret_cast<const std::uint8_t*>(spirv.data());
  return {first, first + 4 * spirv.size()};
}

class VulkanDevice final : public job::Device {
 public:
  VulkanDevice(std::optional<std::size_t> number, const Options& options)
      : instance_(options.validate),
        adapter_(choose(instance_, number)),
        executor_(instance_, *adapter_),
        info_(adapter_->info()) {
    if (!number) info_.name = "vulkan";
    info_.details["compiler"] = compile::glslang_version();
    instance_.check_messages();
  }

  job::DeviceInfo info() const override { return info_; }
  const caps::Capabilities& capabilities() const override { return executor_.capabilities(); }

  std::optional<job::DriverShader> driver_shader(const job::Dispatch& dispatch) const override {
    const std::string text = executor_.shader_for(dispatch).text;
    return job::DriverShader{"GLSL", text,
                             binary_of(text, dispatch, executor_.offer().float_controls)};
  }

  job::Execution run(job::Job job) override { return executor_.run(std::move(job)).execution; }
  void compile(const job::Job& job) override { executor_.compile(job); }

  // A failure that comes and goes would seem to be cured by any change, so no change is tried
  // first.
  std::vector<job::Suspect> suspects(const job::Job& job) override {
    std::vector<job::Suspect> found = parts(job);
    found.insert(found.begin(), {std::nullopt, "when it is run again, unchanged", run(job)});
    return found;
  }

 private:
  std::vector<job::Suspect> parts(const job::Job& job) {
    const auto converts = [](const job::Step& step) {
      return std::holds_alternative<job::LayoutConversion>(step);
    };
    if (std::ranges::any_of(job.steps, converts)) {
      Outcome by_host = executor_.run(job, {.converts_on_host = true});
      if (by_host.conversions_differ) {
        return {
            {Stage::Conversion, "if the host converts the layout", std::move(by_host.execution)}};
      }
    }
    return plain_operations(job);
  }

  std::vector<job::Suspect> plain_operations(const job::Job& job) {
    std::vector<glsl::PlainOperation> operations;
    for (const job::Step& step : job.steps) {
      const auto* dispatch = std::get_if<job::Dispatch>(&step);
      if (dispatch == nullptr) continue;
      for (const auto& operation : executor_.shader_for(*dispatch).relies_on)
        add_once(operations, operation);
    }
    std::vector<job::Suspect> found;
    for (const glsl::PlainOperation& operation : operations) {
      try {
        found.push_back({Stage::Result, "without the driver's " + describe(operation),
                         executor_.run(job, {.avoided = operation}).execution});
      } catch (const job::Declined&) {       // NOLINT(bugprone-empty-catch): it proves nothing,
      } catch (const job::DeviceFailure&) {  // NOLINT(bugprone-empty-catch): nor does this.
      }
    }
    return found;
  }

  Instance instance_;
  std::unique_ptr<Adapter> adapter_;
  Executor executor_;
  job::DeviceInfo info_;
};

}  // namespace

std::unique_ptr<job::Device> make_device(const Options& options) {
  const auto cannot_open = [](const std::exception& cause) {
    return Unavailable(fmt::format("cannot open the Vulkan device: {}", cause.what()));
  };
  try {
    return std::make_unique<VulkanDevice>(asked_number(options), options);
  } catch (const job::DeviceFailure& failure) {
    throw cannot_open(failure);
  } catch (const job::DeviceLost& loss) {
    throw cannot_open(loss);
  }
}

job::DriverShader shader_for_ideal_driver(const job::Dispatch& dispatch) {
  const std::vector<std::uint32_t> widths = {16, 32, 64};
  job::DriverShader shader{"GLSL", glsl::write_ideal_shader(dispatch).text};
  try {
    shader.binary = binary_of(shader.text, dispatch, {widths, widths, widths});
  } catch (const Unavailable&) {  // NOLINT(bugprone-empty-catch): the text is of use on its own.
  }
  return shader;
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
