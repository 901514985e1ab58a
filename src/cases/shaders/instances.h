#pragma once

#include <cstdint>
#include <functional>

#include "cases/framework/plan.h"
#include "cases/framework/procedure.h"

// Runs one piece of a shader on many sets of data, each in a wave or a group of its own.
namespace tilecheck::cases {

// Several waves in a group if the device allows it, and otherwise one.
GroupSizes instance_groups(MatrixScope scope);

// Dispatches enough groups, and builds `body` for the instances 0 to count - 1. The count is a
// parameter, so the shader does not depend on it, and the data does not depend on the launch.
void for_each_instance(Plan& plan, MatrixScope scope, std::uint32_t count,
                       const std::function<void(const Expr& index)>& body);

}  // namespace tilecheck::cases
