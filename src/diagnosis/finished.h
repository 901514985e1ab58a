#pragma once

#include <string_view>
#include <vector>

#include "cases/framework/case.h"
#include "cases/framework/result.h"

namespace tilecheck::diagnosis {

// A case of a run, and what became of it. Neither is owned.
struct Finished {
  const cases::Case* test = nullptr;
  const cases::Result* result = nullptr;

  // Empty if the case has no such parameter.
  std::string_view parameter(std::string_view key) const {
    for (const cases::Parameter& one : test->parameters) {
      if (one.key == key) return one.value;
    }
    return {};
  }
};

using Group = std::vector<Finished>;

}  // namespace tilecheck::diagnosis
