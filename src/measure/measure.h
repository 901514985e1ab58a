#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "devices/cpu/profile.h"
#include "job/device.h"

// Finds the choices with which the CPU device computes what another device does.
namespace tilecheck::measure {

struct Measurement {
  cpu::Profile profile;
  std::vector<std::string> lines;  // What was found, for a person.
  bool fits = false;               // There were products, and the profile gave all of them.
};

struct Options {
  std::uint64_t seed = 1;
  std::uint64_t fresh_results = 0;  // Of each product, on which the fit is checked.
};

// `profile` has the device's capabilities. Its arithmetic and its lane map are replaced, and its
// other choices stay. Throws what job::Device::run does, but for Declined.
Measurement measure(job::Device& device, cpu::Profile profile, const Options& options);

}  // namespace tilecheck::measure
