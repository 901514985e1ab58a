#pragma once

#include <cstdint>
#include <deque>
#include <span>
#include <vector>

#include "devices/cpu/choices.h"
#include "devices/cpu/numeric/elementwise.h"
#include "program/program.h"

// A program as a wave runs it: a list of steps, each a function and the registers that it uses.
namespace tilecheck::cpu {

class Observer;
struct Step;
struct Wave;

// Numbers and Thread matrices count through one set of registers, other matrices through another.
enum class Slot : std::uint32_t {};

// Returns the next step, or null if the wave stops for now.
using StepFunction = const Step* (*)(Wave& wave, const Step& step);
// The waves that perform an operation together: one, or a group's.
using Team = std::span<Wave* const>;
using TeamFunction = void (*)(Team team, const Step& step);

struct Move {
  Slot to{};
  Slot from{};
  bool is_matrix = false;
  bool is_last_use = false;
};

struct Jump {
  std::uint32_t target = 0;  // A step.
  bool goes_back = false;
  // Lanes that leave a loop take their values out of the way of its next turns.
  std::vector<Move> rescued;
  // Arguments that are the target's own parameters are set aside before those are assigned.
  std::vector<Move> set_aside;
  std::vector<Move> arguments;
};

// With no selector there is at most one jump. The last is the default.
struct Branch {
  std::uint32_t block = 0;  // That it ends.
  Slot selector{};
  std::vector<std::uint64_t> cases;
  std::vector<Jump> jumps;
};

struct Step {
  StepFunction run = nullptr;
  Slot result{};
  bool is_last_use = false;  // Of the first operand.
  std::vector<Slot> operands;
  ElementwiseFunction elementwise = nullptr;
  TeamFunction together = nullptr;  // Runs when the group's waves have all arrived.
  const program::Instruction* instruction = nullptr;
  const Branch* branch = nullptr;
};

// What a register holds for each lane. A Thread matrix is one large element.
struct RegisterShape {
  std::uint32_t element_bytes = 0;
  std::uint32_t length = 1;

  std::size_t bytes() const { return std::size_t{element_bytes} * length; }
  auto operator<=>(const RegisterShape&) const = default;
};

struct NumberSlot {
  RegisterShape shape;
  const Bytes* constant = nullptr;  // Empty for a Thread matrix that is unset.
};

struct Code {
  const program::Program* program = nullptr;
  std::vector<Step> steps;
  std::deque<Branch> branches;
  std::vector<NumberSlot> numbers;
  std::vector<MatrixType> matrices;
  bool has_atomics = false;  // On buffers.
};

// A Thread matrix of use A or B stays in memory until it is multiplied: its register holds the
// operands of its load. An accumulator's holds its elements.
struct MatrixReference {
  std::uint32_t handle = 0;
  std::uint32_t offset = 0;
  std::uint32_t stride = 0;
  std::uint32_t layout = 0;

  bool operator==(const MatrixReference&) const = default;
};

inline bool spans_threads(const program::Type& type) {
  return type.matrix && type.matrix->scope != MatrixScope::Thread;
}

// Of a type that does not span threads.
RegisterShape register_shape(const program::Type& type);

// Each byte of a value of that type that nothing has set.
inline std::uint8_t unwritten_byte(const program::Type& type, const Choices& choices) {
  if (type.matrix && type.matrix->use != MatrixUse::Accumulator) return 0;  // It refers to nothing.
  return type.scalar == program::Scalar::Bool ? choices.unwritten & 1 : choices.unwritten;
}

// The program must have been verified, and must outlive the code. Throws job::Declined.
Code compile(const program::Program& program, const Observer* observer);

}  // namespace tilecheck::cpu
