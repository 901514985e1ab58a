#include "caps/requirements.h"

#include <fmt/core.h>

#include <bitset>
#include <set>

namespace tilecheck::caps {
namespace {

using program::Instruction;
using program::Op;
using program::Program;
using program::ValueId;

constexpr std::size_t kLayoutCount = index_of(MatrixLayout::OuterProductOptimalTranspose) + 1;
using Layouts = std::bitset<kLayoutCount>;

// Which layouts each matrix may have been loaded from. They flow from constants into a load's
// layout operand and on to its result, through block parameters, selects and arrays of matrices.
class LayoutFlow {
 public:
  explicit LayoutFlow(const Program& program)
      : program_(program),
        successors_(program.values.size() + program.arrays.size()),
        layouts_(successors_.size()) {
    for (const program::Block& block : program.blocks) {
      for (const Instruction& instruction : block.instructions) connect(instruction);
      for (const program::Edge& edge : block.terminator.edges) {
        const auto& parameters = program.blocks[index_of(edge.target)].parameters;
        for (std::size_t i = 0; i < parameters.size(); ++i) flow(edge.arguments[i], parameters[i]);
      }
    }
    propagate();
  }

  Layouts of(ValueId matrix) const { return layouts_[index_of(matrix)]; }

 private:
  void flow(ValueId from, ValueId to) { successors_[index_of(from)].push_back(index_of(to)); }

  std::size_t array_node(const Instruction& access) const {
    return program_.values.size() + index_of(access.get<program::ArrayAccess>().array);
  }

  void connect(const Instruction& instruction) {
    const std::vector<ValueId>& operands = instruction.operands;
    if (instruction.op == Op::MatrixLoad) {
      flow(operands[3], *instruction.result);
    } else if (instruction.op == Op::Select) {
      flow(operands[1], *instruction.result);
      flow(operands[2], *instruction.result);
    } else if (instruction.op == Op::ArrayStore && program_.type_of(operands[1]).matrix) {
      successors_[index_of(operands[1])].push_back(array_node(instruction));
    } else if (instruction.op == Op::ArrayLoad) {
      successors_[array_node(instruction)].push_back(index_of(*instruction.result));
    }
  }

  void propagate() {
    std::vector<std::size_t> changed;
    for (std::size_t node = 0; node < program_.values.size(); ++node) {
      const program::Value& value = program_.values[node];
      if (!value.constant || value.constant->size() != sizeof(std::uint32_t)) continue;
      const auto number = read_unaligned<std::uint32_t>(value.constant->data());
      if (number >= kLayoutCount) continue;
      layouts_[node].set(number);
      changed.push_back(node);
    }
    while (!changed.empty()) {
      const std::size_t node = changed.back();
      changed.pop_back();
      for (const std::size_t next : successors_[node]) {
        if ((layouts_[node] & ~layouts_[next]).none()) continue;
        layouts_[next] |= layouts_[node];
        changed.push_back(next);
      }
    }
  }

  const Program& program_;
  std::vector<std::vector<std::size_t>> successors_;  // Of each value, then of each array.
  std::vector<Layouts> layouts_;
};

class Collector {
 public:
  Collector(const Program& program, std::uint32_t wave_size)
      : program_(program), wave_size_(wave_size) {}

  // Operations come before matrices, so that a skip names the more telling refusal.
  std::vector<Requirement> collect() && {
    for (const program::Block& block : program_.blocks) {
      for (const Instruction& instruction : block.instructions) add_operation(instruction);
    }
    for (const program::Value& value : program_.values) {
      const std::optional<MatrixType>& matrix = value.type.matrix;
      if (matrix && matrix->scope != MatrixScope::Thread) {
        add({ConstructionQuery{*matrix, wave_size_, program_.group_size()}});
      }
    }
    return std::move(found_);
  }

 private:
  void add(const Requirement& requirement) {
    if (seen_.insert(requirement).second) found_.push_back(requirement);
  }

  const MatrixType& matrix(ValueId id) const { return *program_.type_of(id).matrix; }

  void add_operation(const Instruction& instruction) {
    switch (instruction.op) {
      case Op::MatrixMultiply: add_multiply(instruction); break;
      case Op::MatVec: add_mat_vec(instruction); break;
      case Op::OuterProduct:
        add({OuterProductQuery{instruction.get<program::Interpretation>().type,
                               matrix(*instruction.result).component}});
        break;
      case Op::MatrixAccumulateStore: {
        const MatrixType& added = matrix(instruction.operands.back());
        add({AccumulateStoreQuery{added.component, Destination::Buffer, added.scope}});
        break;
      }
      case Op::SharedMatrixAccumulate: {
        // The sources disagree on which of the two types the addition has.
        const MatrixType& added = matrix(instruction.operands.back());
        const ComponentType target = instruction.get<program::SharedMatrixAccess>().target;
        add({AccumulateStoreQuery{added.component, Destination::GroupShared, added.scope}});
        add({AccumulateStoreQuery{target, Destination::GroupShared, added.scope}});
        break;
      }
      case Op::VectorAccumulate:
        add({AccumulateStoreQuery{instruction.get<program::VectorAccess>().type,
                                  Destination::Buffer, MatrixScope::Thread}});
        break;
      default: break;
    }
  }

  void add_multiply(const Instruction& instruction) {
    const MatrixType& a = matrix(instruction.operands[0]);
    const MatrixType& b = matrix(instruction.operands[1]);
    const ProductTypes types{a.component, b.component, matrix(*instruction.result).component};
    const ProductShape shape{a.shape.rows, a.shape.columns, b.shape.columns};
    if (a.scope == MatrixScope::ThreadGroup) {
      add({ThreadGroupMultiplyQuery{types, shape, wave_size_, program_.group_size()}});
    } else {
      add({WaveMultiplyQuery{types, shape, wave_size_}});
    }
  }

  void add_mat_vec(const Instruction& instruction) {
    const auto& product = instruction.get<program::MatVec>();
    const ValueId weights = instruction.operands[0];
    const VectorMatrixQuery query{product.input, matrix(weights).component, product.bias,
                                  product.result};
    if (!flow_) flow_.emplace(program_);
    const Layouts layouts = flow_->of(weights);
    if (layouts.none()) add({query});
    for (std::size_t layout = 0; layout < kLayoutCount; ++layout) {
      if (layouts[layout]) add({query, static_cast<MatrixLayout>(layout)});
    }
  }

  const Program& program_;
  std::uint32_t wave_size_;
  std::optional<LayoutFlow> flow_;
  std::set<Requirement> seen_;
  std::vector<Requirement> found_;
};

}  // namespace

std::vector<Requirement> requirements(const Program& program, std::uint32_t wave_size) {
  return Collector(program, wave_size).collect();
}

std::uint64_t group_shared_bytes(const Program& program) {
  std::uint64_t bytes = 0;
  for (const program::Array& array : program.arrays) {
    if (array.space == program::ArraySpace::GroupShared) bytes += array.size;
  }
  return bytes;
}

std::string describe(const Requirement& requirement) {
  if (!requirement.layout) return describe(requirement.query);
  return fmt::format("{}, from {}", describe(requirement.query), spec_name(*requirement.layout));
}

}  // namespace tilecheck::caps
