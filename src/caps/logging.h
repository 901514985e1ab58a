#pragma once

#include <cstdio>
#include <optional>
#include <vector>

#include "caps/capabilities.h"

namespace tilecheck::caps {

// Writes a line for every query with its answer or its failure. `inner` must outlive it.
class LoggingCapabilities final : public Capabilities {
 public:
  explicit LoggingCapabilities(const Capabilities& inner, std::FILE* log = stderr)
      : inner_(inner), log_(log) {}

  Limits limits() const override;
  Answer ask(const Query& query) const override;
  std::optional<std::vector<Configuration>> enumerate() const override;
  const Table* source_table() const override { return inner_.source_table(); }

 private:
  const Capabilities& inner_;
  std::FILE* log_;
};

}  // namespace tilecheck::caps
