#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "program/program.h"

namespace tilecheck::program {

// A program's reachable blocks, ordered so that lanes reconverge if a wave always runs the first
// block at which any of them waits. Edges go forward, except that each loop is a run of blocks
// whose last alone branches back. Block ids in terminators are positions in this order.
struct BlockOrder {
  enum class LoopId : std::uint32_t {};

  struct Loop {
    std::uint32_t first = 0;
    std::uint32_t last = 0;
    std::optional<LoopId> parent;

    bool contains(std::uint32_t block) const { return block >= first && block <= last; }
  };

  struct Block {
    std::vector<ValueId> parameters;
    std::vector<const Instruction*> instructions;
    Terminator terminator;
    std::optional<LoopId> loop;  // The innermost.
  };

  std::vector<Block> blocks;
  std::vector<Loop> loops;
  // Of the program's values, then of those that were added.
  std::vector<Type> types;

  ValueId add_value_like(ValueId value) {
    return append<ValueId>(types, Type(types[index_of(value)]));
  }

  // The outermost loop that has the first block and not the second.
  const Loop* widest_loop(std::uint32_t with, std::optional<std::uint32_t> without) const;
};

inline constexpr const char* kIrreducible = "irreducible control flow is not supported";

// None if the control flow is irreducible.
std::optional<BlockOrder> order_blocks(const Program& program);

}  // namespace tilecheck::program
