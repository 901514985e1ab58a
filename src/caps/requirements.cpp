#include "caps/requirements.h"

#include <fmt/core.h>

#include <set>

#include "program/origins.h"

namespace tilecheck::caps {
namespace {

using program::Instruction;
using program::Op;
using program::Program;
using program::ValueId;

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
    if (!origins_) origins_.emplace(program_);
    std::set<MatrixLayout> layouts;
    for (const ValueId origin : origins_->of(weights)) {
      const Instruction* load = origins_->definition(origin);
      if (load == nullptr || load->op != Op::MatrixLoad) continue;
      layouts.merge(origins_->constant_layouts(load->operands[3]));
    }
    if (layouts.empty()) add({query});
    for (const MatrixLayout layout : layouts) add({query, layout});
  }

  const Program& program_;
  std::uint32_t wave_size_;
  std::optional<program::Origins> origins_;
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
