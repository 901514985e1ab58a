#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "caps/table.h"
#include "devices/cpu/choices.h"

namespace tilecheck::cpu {

// Where the parts of a profile come from, each as a sentence. Any may be empty.
struct Sources {
  std::string capabilities;
  std::string arithmetic;
  std::string lane_map;
};

struct Profile {
  std::string name;
  std::string description;
  caps::Table capabilities;
  Choices choices;
  Sources sources;
  // The devices whose products it was seen to equal, as they describe themselves.
  std::vector<std::string> measured_on;
};

// `reference` comes first.
std::vector<std::string> built_in_profiles();

// A built-in name, or a file. Throws InputError.
Profile load_profile(std::string_view name_or_file);

// The text of a profile file, which load_profile reads back.
std::string write_profile(const Profile& profile);

}  // namespace tilecheck::cpu
