#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "devices/cpu/engine/code.h"
#include "program/block_order.h"

namespace tilecheck::cpu {

// Gives each value a register, which others use before and after its life, and plans the moves of
// each edge.
//
// An instruction writes all lanes of its result, idle ones too. That is safe within one turn of a
// loop, where each instruction runs once. A value that is used after its loop therefore has a
// second register, into which each lane copies it as it leaves.
class Allocation {
 public:
  // Adds the registers to `code`.
  Allocation(program::BlockOrder& order, Code& code);

  Slot result(program::ValueId value) const { return lives_[index_of(value)].slot; }
  Slot operand(program::ValueId value, std::uint32_t block) const {
    return result(seen_from(value, block));
  }
  bool is_last_use(program::ValueId value, std::uint32_t block, std::size_t instruction) const;

  // Its target is left as a block's position.
  Jump jump(std::uint32_t block, std::size_t edge) const;

 private:
  // Counts instructions through the blocks, with room around each terminator.
  using Time = std::size_t;

  struct Life {
    std::optional<std::uint32_t> block;  // That defines it. A constant has none.
    std::optional<Time> begin;           // None if the value is never used or defined.
    Time end = 0;
    Time last_use = 0;
    std::optional<program::ValueId> rescued_in;
    Slot slot{};
  };

  struct Copy {
    program::ValueId to{};
    program::ValueId from{};
  };

  struct EdgeCopies {
    std::vector<Copy> rescued;
    std::vector<Copy> set_aside;
    std::vector<Copy> arguments;
  };

  Time time_of(std::uint32_t block, std::size_t instruction) const {
    return starts_[block] + 1 + instruction;
  }
  Time terminator_time(std::uint32_t block) const { return starts_[block + 1] - 2; }

  program::ValueId add_value_like(program::ValueId value);
  bool has_left_its_loop(program::ValueId value, std::uint32_t block) const;
  program::ValueId seen_from(program::ValueId value, std::uint32_t block) const;
  void extend(program::ValueId value, Time time);
  void use(program::ValueId value, std::uint32_t block, Time time);
  void record_definitions();
  void record_uses(std::uint32_t block);
  EdgeCopies plan_edge(std::uint32_t block, const program::Edge& edge);
  void plan_rescues();
  void assign_slots(Code& code);

  program::BlockOrder& order_;
  std::vector<Time> starts_;
  std::vector<Life> lives_;
  std::vector<std::vector<EdgeCopies>> edges_;  // By block.
};

}  // namespace tilecheck::cpu
