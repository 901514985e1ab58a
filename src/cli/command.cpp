#include "cli/command.h"

#include <algorithm>
#include <thread>

#include "devices/options.h"

namespace tilecheck::cli {

void add_options(Command& command, const Options& options) {
  command.options.insert(command.options.end(), options.begin(), options.end());
}

void remove_option(Command& command, std::string_view name) {
  std::erase_if(command.options, [&](const Option& option) { return option.name == name; });
}

void add_device_options(Command& command, devices::DeviceOptions& options) {
  use_every_core(options);
  add_options(command, devices::options_of(options));
}

void use_every_core(devices::DeviceOptions& options) {
  options.threads = std::clamp(std::thread::hardware_concurrency(), 1U, devices::kMostJobs);
}

}  // namespace tilecheck::cli
