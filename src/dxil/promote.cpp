#include "dxil/promote.h"

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "program/origins.h"

namespace tilecheck::dxil {
namespace {

using namespace program;

// Each variable has a value in each block, so this bounds the time and the memory.
constexpr std::size_t kMostVariablesTimesBlocks = 1U << 20;

// A part of an array that is always moved whole.
struct Variable {
  ArrayId array{};
  std::uint64_t offset = 0;
  Type type;

  std::uint64_t end() const {
    return offset + (type.matrix ? 1 : size_of(type.scalar) * type.length);
  }
};

// None if the instruction needs the array to be memory.
std::optional<Variable> variable_of(const Program& program, const Instruction& instruction) {
  const ArrayId id = instruction.get<ArrayAccess>().array;
  const bool loads = instruction.op == Op::ArrayLoad && instruction.result;
  if (!loads && (instruction.op != Op::ArrayStore || instruction.operands.size() != 2)) return {};
  const Value& place = program.value(instruction.operands.at(0));
  const std::optional<std::uint64_t> offset =
      place.unset.empty() ? constant_bits(place) : std::nullopt;
  const Array& array = program.arrays.at(index_of(id));
  if (!offset || *offset >= array.size) return {};
  const Variable variable{id, *offset,
                          program.type_of(loads ? *instruction.result : instruction.operands[1])};
  if (variable.end() > array.size || variable.type.matrix != array.element.matrix) return {};
  return variable;
}

std::vector<Variable> find_variables(const Program& program) {
  std::vector<std::map<std::uint64_t, Variable>> parts(program.arrays.size());
  std::vector<bool> is_memory(program.arrays.size());
  for (const Block& block : program.blocks) {
    for (const Instruction& instruction : block.instructions) {
      if (const auto* shared = std::get_if<SharedMatrixAccess>(&instruction.attribute)) {
        is_memory.at(index_of(shared->array)) = true;
      }
      const auto* access = std::get_if<ArrayAccess>(&instruction.attribute);
      if (access == nullptr) continue;
      const std::optional<Variable> variable = variable_of(program, instruction);
      auto& known = parts.at(index_of(access->array));
      if (!variable ||
          known.try_emplace(variable->offset, *variable).first->second.type != variable->type) {
        is_memory[index_of(access->array)] = true;
      }
    }
  }
  std::vector<Variable> variables;
  for (std::size_t id = 0; id < parts.size(); ++id) {
    const auto overlap = [](const auto& a, const auto& b) { return a.second.end() > b.first; };
    if (is_memory[id] || program.arrays[id].space != ArraySpace::Local ||
        std::ranges::adjacent_find(parts[id], overlap) != parts[id].end() ||
        (variables.size() + parts[id].size()) * program.blocks.size() > kMostVariablesTimesBlocks) {
      continue;
    }
    for (const auto& [offset, variable] : parts[id]) variables.push_back(variable);
  }
  return variables;
}

// Gives every block that has several ways in a parameter for each variable, and then drops those
// that can hold only one value.
class Promotion {
 public:
  Promotion(Program& program, std::vector<Variable> variables)
      : program_(program),
        variables_(std::move(variables)),
        predecessors_(program.blocks.size()),
        parameters_(program.blocks.size()),
        at_end_(program.blocks.size()) {
    for (std::size_t i = 0; i < variables_.size(); ++i) {
      numbers_[{variables_[i].array, variables_[i].offset}] = i;
      initial_.push_back(append<ValueId>(program.values, initial_value(variables_[i])));
    }
    for (std::size_t block = 0; block < program.blocks.size(); ++block) {
      for (const Edge& edge : program.blocks[block].terminator.edges) {
        predecessors_[index_of(edge.target)].push_back(block);
      }
    }
  }

  void run() && {
    for (std::size_t block = 0; block < program_.blocks.size(); ++block) follow(block);
    while (drop_needless_parameters()) {
    }
    for (std::size_t block = 0; block < program_.blocks.size(); ++block) rewrite(block);
  }

 private:
  Value initial_value(const Variable& variable) const {
    const Type& type = variable.type;
    const Bytes& initial = program_.arrays[index_of(variable.array)].initial;
    if (!initial.empty()) {
      return {type, Bytes(&initial[variable.offset], initial.data() + variable.end())};
    }
    const std::uint8_t poison = type.scalar == Scalar::Bool ? 1 : kPoison;
    return {type, Bytes(type.matrix ? 0 : variable.end() - variable.offset, poison),
            program_.arrays[index_of(variable.array)].name, std::vector<bool>(type.length, true)};
  }

  ValueId resolved(ValueId value) {
    ValueId last = value;
    while (replaced_.contains(last)) last = replaced_[last];
    while (value != last) value = std::exchange(replaced_[value], last);
    return last;
  }

  void follow(std::size_t block) {
    const std::vector<std::size_t>& from = predecessors_[block];
    std::vector<ValueId> held = from.empty() ? initial_ : at_end_[from.front()];
    if (from.size() > 1 || held.empty()) {
      held.clear();
      for (const Variable& variable : variables_) {
        const std::string& name = program_.arrays[index_of(variable.array)].name;
        held.push_back(append<ValueId>(program_.values, Value{variable.type, {}, name}));
      }
      parameters_[block] = held;
    }
    std::vector<Instruction> kept;
    for (Instruction& instruction : program_.blocks[block].instructions) {
      const std::optional<std::size_t> number = number_of(instruction);
      if (!number) {
        kept.push_back(std::move(instruction));
      } else if (instruction.result) {
        replace(*instruction.result, held[*number]);
      } else {
        held[*number] = instruction.operands[1];
      }
    }
    program_.blocks[block].instructions = std::move(kept);
    at_end_[block] = std::move(held);
  }

  std::optional<std::size_t> number_of(const Instruction& instruction) const {
    if (!std::holds_alternative<ArrayAccess>(instruction.attribute)) return {};
    const std::optional<Variable> variable = variable_of(program_, instruction);
    const auto found =
        variable ? numbers_.find({variable->array, variable->offset}) : numbers_.end();
    return found == numbers_.end() ? std::nullopt : std::optional(found->second);
  }

  void replace(ValueId value, ValueId by) {
    if (resolved(by) != value) replaced_[value] = by;
  }

  bool drop_needless_parameters() {
    bool has_dropped = false;
    for (std::size_t block = 0; block < parameters_.size(); ++block) {
      for (std::size_t i = 0; i < parameters_[block].size(); ++i) {
        const ValueId parameter = parameters_[block][i];
        if (replaced_.contains(parameter)) continue;
        std::optional<ValueId> only;
        const bool is_needless = std::ranges::all_of(predecessors_[block], [&](std::size_t from) {
          const ValueId argument = resolved(at_end_[from][i]);
          if (!only && argument != parameter) only = argument;
          return argument == parameter || argument == only;
        });
        if (!is_needless || !only) continue;
        replace(parameter, *only);
        has_dropped = true;
      }
    }
    return has_dropped;
  }

  void rewrite(std::size_t index) {
    Block& block = program_.blocks[index];
    const auto resolve = [&](std::vector<ValueId>& values) {
      for (ValueId& value : values) value = resolved(value);
    };
    for (const ValueId parameter : parameters_[index]) {
      if (!replaced_.contains(parameter)) block.parameters.push_back(parameter);
    }
    for (Instruction& instruction : block.instructions) resolve(instruction.operands);
    if (auto& selector = block.terminator.selector) selector = resolved(*selector);
    for (Edge& edge : block.terminator.edges) {
      const std::vector<ValueId>& added = parameters_[index_of(edge.target)];
      for (std::size_t i = 0; i < added.size(); ++i) {
        if (!replaced_.contains(added[i])) edge.arguments.push_back(at_end_[index][i]);
      }
      resolve(edge.arguments);
    }
  }

  Program& program_;
  std::vector<Variable> variables_;
  std::map<std::pair<ArrayId, std::uint64_t>, std::size_t> numbers_;
  std::vector<ValueId> initial_;
  // By block. The last two have a value for each variable, or none.
  std::vector<std::vector<std::size_t>> predecessors_;
  std::vector<std::vector<ValueId>> parameters_;
  std::vector<std::vector<ValueId>> at_end_;
  std::unordered_map<ValueId, ValueId> replaced_;
};

}  // namespace

void promote_variables(Program& program) {
  std::vector<Variable> variables = find_variables(program);
  if (!variables.empty()) Promotion(program, std::move(variables)).run();
}

}  // namespace tilecheck::dxil
