#pragma once

#include <cstdint>
#include <optional>
#include <variant>
#include <vector>

#include "program/block_order.h"

// Control flow as nested statements, for a language without goto. Each block appears once, so the
// lanes that reach it in one turn of its loop run it together, as BlockOrder means them to.
// Blocks are known by their positions in that order.
namespace tilecheck::program {

struct Statement;
using Statements = std::vector<Statement>;

struct RunBlock {
  std::uint32_t block = 0;
};

// Assigns the target's parameters, and sets its flag if it has one.
struct TakeEdge {
  const Edge* edge = nullptr;
};

// A lane runs the arm that has the edge which its selector picks, if there is such an arm.
struct Branch {
  struct Arm {
    std::vector<std::uint32_t> edges;
    Statements body;
  };

  std::uint32_t block = 0;
  std::vector<Arm> arms;
};

// It repeats until a Break.
struct Repeat {
  Statements body;
};

// Leaves the innermost Repeat: always, or if one of these blocks has its flag set.
struct Break {
  std::vector<std::uint32_t> flags;
};

struct Return {};

// Comes before every edge to the block.
struct ClearFlag {
  std::uint32_t block = 0;
};

struct IfFlag {
  std::uint32_t block = 0;
  Statements body;
};

struct Statement {
  std::variant<RunBlock, TakeEdge, Branch, Repeat, Break, Return, ClearFlag, IfFlag> kind;
};

struct Structure {
  Statements body;
  // A block needs a flag if lanes that are bound elsewhere pass by it. Of other blocks, ClearFlag
  // means nothing.
  std::vector<bool> has_flag;
};

// It refers to `order`. None if statements would nest deeper than `max_depth`.
std::optional<Structure> find_structure(const BlockOrder& order, std::uint32_t max_depth);

}  // namespace tilecheck::program
