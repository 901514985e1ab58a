#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "caps/requirements.h"
#include "devices/cpu/profile.h"
#include "program/program.h"

// What a shader needs of a device, and who promises it.
namespace tilecheck::inspect {

enum class Tier1 : std::uint8_t {
  Guaranteed,
  TypesOnly,  // The types are mandatory, but the device chooses shapes, wave and group sizes.
  Optional,
};

struct Need {
  // The same requirement at each wave size that the shader allows, or just one if it has none.
  std::vector<caps::Requirement> asked;
  Tier1 tier1 = Tier1::Optional;
  std::string remark;  // Why Tier 1 stops short, where the types alone do not show it.
};

struct ProfileVerdict {
  std::string name;
  std::optional<std::uint32_t> wave_size;  // The one at which it runs the shader, if it does.
  std::vector<std::string> missing;        // Otherwise, at the wave size that comes closest.
};

struct Needs {
  bool uses_linalg = false;
  std::vector<std::uint32_t> wave_sizes;
  std::vector<Need> queries;
  // Why a Tier 1 device may refuse the shader. Empty if none may.
  std::vector<std::string> beyond_tier1;
  std::vector<ProfileVerdict> profiles;
};

Needs needs_of(const program::Program& program, const std::vector<cpu::Profile>& profiles);

}  // namespace tilecheck::inspect
