#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "caps/capabilities.h"
#include "cases/framework/case.h"

namespace tilecheck::cases {

// Every case of every level, in the order of running: the fixed families, then the `advertised.`
// cases that are made from a device's enumeration. If `families` names any, only those are made,
// which is far quicker.
std::vector<Case> catalogue(const std::vector<caps::Configuration>& advertised,
                            const std::set<std::string>& families = {});

// The first part of a name.
inline std::string family_of(std::string_view name) {
  return std::string(name.substr(0, name.find('.')));
}

}  // namespace tilecheck::cases
