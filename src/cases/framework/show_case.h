#pragma once

#include <string>

#include "cases/framework/run_case.h"

namespace tilecheck::cases {

// What `show` prints: the purpose, the rules, the requirements and the shader.
std::string show_case(const Case& test, const job::Device& device, const CaseOptions& options);

}  // namespace tilecheck::cases
