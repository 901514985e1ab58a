#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cases/framework/case.h"
#include "runner/options.h"

namespace tilecheck::runner {

// Places in the catalogue, in its order.
using Positions = std::vector<std::size_t>;

// `*` is any text and `?` any one character.
bool glob_matches(std::string_view pattern, std::string_view name);

// A pattern with neither is the case of that name or,
// if there is none, every case below it: `seed.matvec` is then `seed.matvec.*`.
Positions matching(std::span<const cases::Case> catalogue, std::string_view pattern);

struct Selected {
  Positions positions;           // Of every shard.
  std::size_t beyond_level = 0;  // The cases that a pattern matched, but that need the full level.
};

// A case's exact name selects it whatever its level. Throws InputError for a pattern that selects
// nothing, with the nearest names.
Selected select_cases(std::span<const cases::Case> catalogue, const Selection& selection);

// Throws InputError, with the nearest names.
std::size_t find_case(std::span<const cases::Case> catalogue, std::string_view name);

// The cases that share their shaders, each group in the place of its first case.
std::vector<Positions> group_by_shader(std::span<const cases::Case> catalogue,
                                       const Positions& positions);

Positions take_shard(std::span<const cases::Case> catalogue, const Positions& positions,
                     Shard shard);

}  // namespace tilecheck::runner
