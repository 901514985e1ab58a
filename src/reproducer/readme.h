#pragma once

#include <optional>
#include <string>

#include "reproducer/contents.h"
#include "runner/outcome.h"

namespace tilecheck::reproducer {

// "The case fails on vulkan." There is no outcome if the case could not be run.
std::string verdict_of(const Request& request, const std::optional<runner::Outcome>& outcome);

// The bug report, in Markdown. Its commands are for the reproducer's folder, so any file that the
// request names must be given as it is found from there.
std::string write_readme(const Request& request, const Contents& contents,
                         const std::optional<runner::Outcome>& outcome,
                         const std::optional<runner::Outcome>& before_shrinking);

}  // namespace tilecheck::reproducer
