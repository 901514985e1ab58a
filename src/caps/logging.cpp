#include "caps/logging.h"

#include <fmt/core.h>

namespace tilecheck::caps {
namespace {

template <typename Ask>
auto logging_failure(std::FILE* log, const std::string& question, const Ask& ask) {
  try {
    return ask();
  } catch (const QueryFailure& failure) {
    fmt::print(log, "caps: {}: failed: {}\n", question, failure.what());
    throw;
  }
}

}  // namespace

Limits LoggingCapabilities::limits() const {
  const Limits limits = logging_failure(log_, "limits", [&] { return inner_.limits(); });
  fmt::print(log_, "caps: limits: {}\n", describe(limits));
  return limits;
}

Answer LoggingCapabilities::ask(const Query& query) const {
  const Answer answer = logging_failure(log_, describe(query), [&] { return inner_.ask(query); });
  fmt::print(log_, "caps: {}\n", describe(query, answer));
  return answer;
}

std::optional<std::vector<Configuration>> LoggingCapabilities::enumerate() const {
  auto listed = logging_failure(log_, "enumeration", [&] { return inner_.enumerate(); });
  fmt::print(log_, "caps: enumeration: {}\n",
             listed ? fmt::format("{} configurations", listed->size()) : "not offered");
  if (!listed) return listed;
  for (const auto& [query, answer] : *listed) {
    fmt::print(log_, "caps: enumerated: {}\n", describe(query, answer));
  }
  return listed;
}

}  // namespace tilecheck::caps
