#pragma once

#include <vector>

#include "caps/capabilities.h"
#include "cases/framework/case_builder.h"

namespace tilecheck::cases {

// Cases that run each of a device's native configurations, at the wave and group size that it
// names. One that no legal shader can use has no case.
Cases advertised_cases(const std::vector<caps::Configuration>& advertised);

}  // namespace tilecheck::cases
