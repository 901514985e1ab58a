#pragma once

#include <span>
#include <vector>

#include "check/checker.h"

namespace tilecheck::check {

// not-reached: the LinAlg operations of the job that none of these executions ran.
std::vector<Finding> find_unreached(const job::Job& job, std::span<const Trace* const> traces);

}  // namespace tilecheck::check
