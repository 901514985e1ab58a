#pragma once

#include <vector>

#include "caps/capabilities.h"
#include "cases/case.h"

namespace tilecheck::cases {

// Every case of every level, in the order of running: the fixed families, then the `advertised.`
// cases that are made from a device's enumeration.
std::vector<Case> catalogue(const std::vector<caps::Configuration>& advertised);

}  // namespace tilecheck::cases
