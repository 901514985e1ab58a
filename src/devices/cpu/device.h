#pragma once

#include <memory>
#include <optional>
#include <string>

#include "devices/cpu/profile.h"
#include "job/device.h"

namespace tilecheck::cpu {

class Observer;
class Operations;

struct Options {
  unsigned threads = 1;
  std::optional<std::string> fault;
  Observer* observer = nullptr;      // Not owned.
  bool assumes_caps = false;         // A fault then leaves the answers alone: nobody asks for them.
  Operations* operations = nullptr;  // Not owned. They replace those of the profile.
};

// Throws InputError for an unknown fault.
std::unique_ptr<job::Device> make_device(Profile profile, const Options& options);

}  // namespace tilecheck::cpu
