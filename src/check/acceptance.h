#pragma once

#include <span>

#include "check/finding.h"

namespace tilecheck::check {

// Whether the author accepts the finding: by its kind, or by a comment such as
// "// tilecheck: accept data-race, overflow" on one of the lines that it shows.
Acceptance acceptance_of(const Finding& finding, std::span<const Kind> accepted_kinds);

}  // namespace tilecheck::check
