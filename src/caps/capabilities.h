#pragma once

#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "caps/query.h"

namespace tilecheck::caps {

// The values are D3D12's. A device may give any other, which is malformed.
enum class Tier : std::uint32_t { None = 0, Tier1 = 0x10 };

struct Limits {
  // None for an API that has no tiers. Nothing is mandatory there, and no tier is not a denial.
  std::optional<Tier> tier;
  std::uint32_t min_wave_size = 0;
  std::uint32_t max_wave_size = 0;
  std::uint32_t max_group_size = 0;
  std::uint32_t group_shared_bytes = 0;

  bool operator==(const Limits&) const = default;
};

// One native configuration of the enumeration, as a query that the device claims to answer so.
struct Configuration {
  Query query;
  Answer answer;

  bool operator==(const Configuration&) const = default;
};

// The query itself failed, as opposed to saying no.
class QueryFailure : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct Table;

// What a device says about itself. Any method may throw QueryFailure.
class Capabilities {
 public:
  virtual ~Capabilities() = default;

  virtual Limits limits() const = 0;
  virtual Answer ask(const Query& query) const = 0;
  // An entry for a range of wave sizes appears once for each. None if the device cannot enumerate.
  virtual std::optional<std::vector<Configuration>> enumerate() const = 0;
  // The table behind the answers, if there is one. It spares `capture` its questions.
  virtual const Table* source_table() const { return nullptr; }
};

// "tier 1.0, wave sizes 4 to 128, ..."
std::string describe(const Limits& limits);

}  // namespace tilecheck::caps
