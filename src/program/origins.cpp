#include "program/origins.h"

#include <algorithm>

namespace tilecheck::program {
namespace {

constexpr std::size_t kLayoutCount = index_of(MatrixLayout::OuterProductOptimalTranspose) + 1;

}  // namespace

std::optional<std::uint64_t> constant_bits(const Value& value) {
  if (!value.constant || value.type.matrix || value.type.length != 1) return std::nullopt;
  Bytes bytes = *value.constant;
  bytes.resize(sizeof(std::uint64_t));
  return read_unaligned<std::uint64_t>(bytes.data());
}

Origins::Origins(const Program& program)
    : program_(program),
      definitions_(program.values.size()),
      sources_(program.values.size() + program.arrays.size()) {
  for (const Block& block : program.blocks) {
    for (const Instruction& instruction : block.instructions) {
      const std::vector<ValueId>& operands = instruction.operands;
      if (instruction.result) definitions_[index_of(*instruction.result)] = &instruction;
      if (instruction.op == Op::Select) {
        sources_[index_of(*instruction.result)] = {index_of(operands[1]), index_of(operands[2])};
      }
      const auto* access = std::get_if<ArrayAccess>(&instruction.attribute);
      if (access == nullptr || !program.arrays[index_of(access->array)].element.matrix) continue;
      const std::size_t array = program.values.size() + index_of(access->array);
      if (instruction.result) {
        sources_[index_of(*instruction.result)] = {array};
      } else {
        sources_[array].push_back(index_of(operands[1]));
      }
    }
    for (const Edge& edge : block.terminator.edges) {
      const std::vector<ValueId>& parameters = program.blocks[index_of(edge.target)].parameters;
      for (std::size_t i = 0; i < parameters.size(); ++i) {
        sources_[index_of(parameters[i])].push_back(index_of(edge.arguments[i]));
      }
    }
  }
}

std::vector<ValueId> Origins::of(ValueId value) const {
  std::vector<ValueId> found;
  std::set<std::size_t> seen = {index_of(value)};
  for (std::vector<std::size_t> work = {index_of(value)}; !work.empty();) {
    const std::size_t node = work.back();
    work.pop_back();
    if (sources_[node].empty() && node < definitions_.size()) {
      found.push_back(static_cast<ValueId>(node));
    }
    for (const std::size_t source : sources_[node]) {
      if (seen.insert(source).second) work.push_back(source);
    }
  }
  std::ranges::sort(found);
  return found;
}

std::set<MatrixLayout> Origins::constant_layouts(ValueId operand) const {
  std::set<MatrixLayout> named;
  for (const ValueId origin : of(operand)) {
    const auto number = constant_bits(program_.value(origin));
    if (number && *number < kLayoutCount) named.insert(static_cast<MatrixLayout>(*number));
  }
  return named;
}

std::vector<MatrixLayout> Origins::layouts(ValueId operand) const {
  std::set<MatrixLayout> named = constant_layouts(operand);
  const bool is_computed = std::ranges::any_of(
      of(operand), [this](ValueId origin) { return !program_.value(origin).constant; });
  for (std::size_t i = 0; is_computed && i < kLayoutCount; ++i) {
    named.insert(static_cast<MatrixLayout>(i));
  }
  return {named.begin(), named.end()};
}

}  // namespace tilecheck::program
