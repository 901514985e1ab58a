#include <algorithm>
#include <bit>
#include <set>

#include "kernel/rules.h"
#include "kernel/walk.h"
#include "random/model/machine.h"
#include "random/shrink/edits.h"
#include "spec/limits.h"
#include "support/ids.h"

namespace tilecheck::random {
namespace {

using kernel::Block;
using kernel::Builtin;
using kernel::Expr;
using kernel::Statement;
using kernel::VariableId;
using Variables = std::set<VariableId>;

Variables mentioned_by(Statement& statement) {
  Variables found;
  const kernel::Parts parts = parts_of(statement);
  for (const VariableId* id : parts.variables) found.insert(*id);
  for (const Expr* value : parts.expressions) {
    changed(*value, [&](const Expr& node) {
      if (const auto* id = std::get_if<VariableId>(&node.node().term)) found.insert(*id);
      return node;
    });
  }
  return found;
}

// Puts other statements in the place of each. None leaves it, and goes on into its blocks.
void replace(Block& block, const std::function<std::optional<Block>(Statement&)>& others) {
  Block kept;
  for (Statement& statement : block) {
    if (std::optional<Block> made = others(statement)) {
      std::ranges::move(*made, std::back_inserter(kept));
      continue;
    }
    for (Block* inner : parts_of(statement).blocks) replace(*inner, others);
    kept.push_back(std::move(statement));
  }
  block = std::move(kept);
}

bool remove_if(Block& block, const std::function<bool(Statement&)>& goes) {
  bool any = false;
  replace(block, [&](Statement& statement) {
    if (!goes(statement)) return std::optional<Block>();
    any = true;
    return std::optional(Block{});
  });
  return any;
}

void remove_users_of_what_is_gone(Block& body) {
  Variables declared;
  remove_if(body, [&](Statement& statement) {
    if (!std::ranges::includes(declared, mentioned_by(statement))) return true;
    if (const VariableId* result = parts_of(statement).result) declared.insert(*result);
    return false;
  });
}

void remove_dead(Block& body) {
  for (bool again = true; again;) {
    Variables used;
    kernel::change_statements(body, [&](Statement& statement) {
      Variables own = mentioned_by(statement);
      if (const auto id = assigned_by(statement)) own.erase(*id);
      used.merge(own);
    });
    again = remove_if(body, [&](Statement& statement) {
      const kernel::Parts parts = parts_of(statement);
      if (!parts.blocks.empty()) return std::ranges::all_of(parts.blocks, &Block::empty);
      const auto made = parts.result != nullptr ? *parts.result : assigned_by(statement);
      return made && !used.contains(*made);
    });
  }
}

// Counted from the end, as users come after what they use. Null if there are fewer.
Statement* nth_last(kernel::Kernel& kernel, std::size_t n) {
  const std::vector<Statement*> all = statements_of(kernel);
  return n < all.size() ? all[all.size() - 1 - n] : nullptr;
}

void substitute(Block& block, VariableId old, const Expr& value) {
  kernel::change_expressions(block, [&](const Expr& node) {
    const auto* id = std::get_if<VariableId>(&node.node().term);
    return id != nullptr && *id == old ? value : node;
  });
  const auto* other = std::get_if<VariableId>(&value.node().term);
  kernel::change_statements(block, [&](Statement& statement) {
    for (VariableId* id : parts_of(statement).variables) {
      if (*id == old && other != nullptr) *id = *other;
    }
  });
}

// A buffer with room for what a variable holds in each thread, wave or group.
class Slots {
 public:
  Slots(const Specimen& specimen, const kernel::Type& type) {
    const kernel::Kernel& kernel = specimen.kernel;
    const auto* matrix = std::get_if<MatrixType>(&type);
    const auto* vector = std::get_if<VectorType>(&type);
    demand(matrix != nullptr ? matrix->scope != MatrixScope::Thread : vector != nullptr,
           "only a vector, or a matrix that can be stored, has slots");
    const MatrixScope scope = matrix != nullptr ? matrix->scope : MatrixScope::Thread;
    component_ = matrix != nullptr ? matrix->component : vector->component;
    shape_ = matrix != nullptr ? matrix->shape : Shape{1, vector->length};
    stride_ = round_up(shape_.columns * size_of(component_), kStrideAlignment);
    pitch_ = matrix != nullptr ? round_up(shape_.rows * stride_, kMatrixAlignment) : stride_;
    std::uint32_t in_group = scope == MatrixScope::Thread ? kernel.group_size : 1;
    if (scope == MatrixScope::Wave) in_group = divide_up(kernel.group_size, kernel.wave_size);
    count_ = specimen.groups * in_group;
    if (specimen.groups > 1) owner_ = builtin(Builtin::GroupId) * in_group;
    if (in_group > 1) {
      owner_ = owner_ + builtin(matrix != nullptr ? Builtin::GroupWaveIndex : Builtin::GroupIndex);
    }
  }

  Bytes poison() const { return oracle::poison(std::size_t{count_} * pitch_, 0); }
  Expr offset() const { return owner_ * pitch_; }
  kernel::Place place(kernel::BufferId buffer) const { return {buffer, offset(), stride_}; }

  Bytes holding(const Value& value) const {
    Bytes bytes(std::size_t{count_} * pitch_);
    for (std::uint32_t slot = 0; slot < count_; ++slot) {
      if (!value.matrices.empty() && !value.matrices[slot]) continue;
      oracle::for_each_coordinate(shape_, [&](Coordinate at) {
        const oracle::Acceptable& element =
            value.matrices.empty() ? value.at(slot, at.column) : value.matrices[slot]->at(at);
        oracle::write_element(
            component_, bytes,
            oracle::address(component_, {std::uint64_t{slot} * pitch_, stride_}, at), element.low);
      });
    }
    return bytes;
  }

 private:
  ComponentType component_;
  Shape shape_;
  std::uint32_t stride_;
  std::uint32_t pitch_;
  std::uint32_t count_;
  Expr owner_ = 0;
};

bool is_matrix(const Expr& value) {
  return std::holds_alternative<MatrixType>(value.type());
}

}  // namespace

std::vector<Statement*> statements_of(kernel::Kernel& kernel) {
  std::vector<Statement*> all;
  kernel::change_statements(kernel.body, [&](Statement& statement) { all.push_back(&statement); });
  return all;
}

// The halves of the statements that have no result, then the quarters, then the eighths.
bool remove_range(Editing editing) {
  std::vector<Statement*> effects = statements_of(editing.specimen.kernel);
  std::erase_if(effects, [](Statement* one) {
    const kernel::Parts parts = parts_of(*one);
    return parts.result != nullptr || !parts.blocks.empty();
  });
  const std::size_t ranges = std::bit_floor(editing.way + 2);
  if (ranges > 8 || 2 * ranges > effects.size()) return false;
  const std::size_t range = 2 * ranges - 1 - (editing.way + 2);
  const std::set<Statement*> gone(&effects[range * effects.size() / ranges],
                                  effects.data() + (range + 1) * effects.size() / ranges);
  remove_if(editing.specimen.kernel.body, [&](Statement& one) { return gone.contains(&one); });
  remove_dead(editing.specimen.kernel.body);
  return true;
}

bool remove_alone(Editing editing) {
  const Statement* gone = nth_last(editing.specimen.kernel, editing.way);
  remove_if(editing.specimen.kernel.body, [&](Statement& one) { return &one == gone; });
  remove_users_of_what_is_gone(editing.specimen.kernel.body);
  return gone != nullptr;
}

bool remove_with_what_it_needs(Editing editing) {
  if (!remove_alone(editing)) return false;
  remove_dead(editing.specimen.kernel.body);
  return true;
}

// A branch becomes one of its arms, and a loop one of its first turns.
bool unwrap(Editing editing) {
  constexpr std::uint32_t kArms = 5;
  Statement* chosen = nth_last(editing.specimen.kernel, editing.way / kArms);
  if (chosen == nullptr) return false;
  const std::uint32_t arm = editing.way % kArms;
  const auto* loop = std::get_if<kernel::For>(&chosen->action);
  const std::vector<Block*> blocks = parts_of(*chosen).blocks;
  demand(loop != nullptr ? arm < 4 : arm < blocks.size() && !blocks[arm]->empty(), "no such arm");
  Block inner = *blocks[loop != nullptr ? 0 : arm];
  if (loop != nullptr) {
    substitute(inner, loop->counter, loop->first + loop->step * arm);
    remove_if(inner,
              [](Statement& one) { return std::holds_alternative<kernel::Jump>(one.action); });
  }
  replace(editing.specimen.kernel.body,
          [&](Statement& one) { return &one == chosen ? std::optional(inner) : std::nullopt; });
  remove_dead(editing.specimen.kernel.body);
  return true;
}

// The kernel ends by storing a value that it had only used.
bool show_early(Editing editing) {
  Specimen& specimen = editing.specimen;
  Block& body = specimen.kernel.body;
  if (editing.way >= body.size()) return false;
  std::optional<VariableId> shown;
  Block last = {body[editing.way]};
  kernel::for_each_statement(last, [&](const Statement& one) {
    if (const auto id = assigned_by(one)) shown = id;
  });
  if (const kernel::Parts parts = parts_of(last.front()); parts.result && parts.blocks.empty()) {
    shown = *parts.result;
  }
  demand(shown.has_value(), "the statement makes no value");
  const Expr value = specimen.read(*shown);
  const Slots slots(specimen, value.type());
  const kernel::BufferId buffer = specimen.add_buffer("result", true, {slots.poison()});
  body.erase(body.begin() + editing.way + 1, body.end());
  body.push_back(is_matrix(value) ? Statement{kernel::MatrixStore{*shown, slots.place(buffer)}}
                                  : Statement{kernel::BufferStore{buffer, slots.offset(), value}});
  remove_dead(body);
  return true;
}

// A value is no longer computed, but loaded from a buffer that holds it.
bool load_instead(Editing editing) {
  Specimen& specimen = editing.specimen;
  Statement* chosen = nth_last(specimen.kernel, editing.way);
  if (chosen == nullptr) return false;
  const VariableId* result = parts_of(*chosen).result;
  demand(result != nullptr, "the statement makes no value");
  const VariableId id = *result;
  const Expr variable = specimen.read(id);
  const Slots slots(specimen, variable.type());
  Machine machine(specimen, editing.judging, Dealing::InOrder);
  for (Statement& statement : specimen.kernel.body) {
    if (machine.value_of(id) == nullptr) machine.run({&statement, 1});
  }
  demand(machine.value_of(id) != nullptr, "the statement is never reached");
  const kernel::BufferId buffer =
      specimen.add_buffer("operand", false, {slots.holding(*machine.value_of(id))});
  *chosen = is_matrix(variable) ? Statement{kernel::MatrixLoad{id, slots.place(buffer)}}
                                : Statement{kernel::BufferLoad{id, buffer, slots.offset()}};
  remove_dead(specimen.kernel.body);
  return true;
}

// A variable gives way to an earlier one of its type, to what it was declared as, or to a constant.
bool forward(Editing editing) {
  constexpr std::uint32_t kWays = 6;
  Specimen& specimen = editing.specimen;
  Statement* chosen = nth_last(specimen.kernel, editing.way / kWays);
  if (chosen == nullptr) return false;
  const kernel::Parts parts = parts_of(*chosen);
  demand(parts.result != nullptr && parts.blocks.empty(), "the statement makes no value");
  const VariableId id = *parts.result;
  const kernel::Type type = specimen.read(id).type();
  std::vector<Expr> others;
  if (const auto* declaration = std::get_if<kernel::Declare>(&chosen->action)) {
    others.push_back(declaration->value);
  }
  if (const auto* scalar = std::get_if<ComponentType>(&type)) {
    for (const double value : {0, 1, 2, 3}) others.push_back(kernel::constant(*scalar, value));
  }
  for (std::size_t earlier = index_of(id); earlier-- > 0;) {
    const Expr other = specimen.read(static_cast<VariableId>(earlier));
    if (other.type() == type) others.push_back(other);
  }
  substitute(specimen.kernel.body, id, others.at(editing.way % kWays));
  remove_dead(specimen.kernel.body);
  return true;
}

}  // namespace tilecheck::random
