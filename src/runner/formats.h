#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "runner/run.h"

// run.json and results.jsonl, as docs/formats.md describes them. Writing makes all text printable.
// Reading throws InputError, which does not name the file.
namespace tilecheck::runner {

inline constexpr int kFormatVersion = 1;

// `tally` is none until the run has ended.
std::string write_header(const Header& header, const std::optional<Tally>& tally);
Header read_header(std::string_view text);

// One line, without its end. The buffers of the evidence are not part of it.
std::string write_outcome(const Outcome& outcome);
Outcome read_outcome(std::string_view line);

// From Header::capabilities. Throws InputError.
caps::Table read_capabilities(std::string_view json);

}  // namespace tilecheck::runner
