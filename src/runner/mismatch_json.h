#pragma once

#include <string>
#include <vector>

#include "oracle/mismatch.h"
#include "support/json.h"

// A mismatch has the same fields in results.jsonl and under `exec --json`.
namespace tilecheck::runner {

json::Json write_mismatch(const oracle::Mismatch& mismatch);
// Call it inside json::read, which says what is missing.
oracle::Mismatch read_mismatch(const json::Json& json);

json::Json write_figures(const oracle::Figures& figures);

// Four flags to a hexadecimal digit, the first in its highest bit.
std::string write_flags(const std::vector<bool>& flags);

}  // namespace tilecheck::runner
