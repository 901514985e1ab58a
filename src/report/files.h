#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "runner/run.h"

namespace tilecheck::report {

struct Files {
  // To read.
  std::vector<std::string> folders;
  std::optional<std::string> baseline;
  // To write.
  std::optional<std::string> html;
  std::optional<std::string> junit;
  std::optional<std::string> failures;
};

using Note = std::function<void(const std::string&)>;

// Does all of `tilecheck report` but the printing. Returns the runs, with their shards merged and
// the baseline applied. Throws InputError or Unavailable.
std::vector<runner::Run> read_and_write(const Files& files, const Note& note);

}  // namespace tilecheck::report
