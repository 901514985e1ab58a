#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "program/program.h"

namespace tilecheck::check {

enum class Mutation : std::uint8_t {
  DropBarrier,
  DropSplat,
  DropStore,
  ShiftIndex,
  FixWaveSize,
};

struct Mutant {
  Mutation mutation = Mutation::DropBarrier;
  std::string name;
  program::Program program;
};

// The program with each single mistake of those kinds that it has a place for.
std::vector<Mutant> mutants_of(const program::Program& program);

// The same shader, as a device sees it that starts the groups along X from the other end.
program::Program with_groups_reversed(program::Program program, std::uint32_t groups);

}  // namespace tilecheck::check
