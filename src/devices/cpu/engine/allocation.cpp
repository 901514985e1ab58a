#include "devices/cpu/engine/allocation.h"

#include <algorithm>
#include <map>
#include <queue>
#include <utility>
#include <variant>

#include "devices/cpu/linalg/operands.h"

namespace tilecheck::cpu {

using program::BlockOrder;

using program::ValueId;

RegisterShape register_shape(const program::Type& type) {
  if (!type.matrix) return {size_of(type.scalar), type.length};
  if (type.matrix->use != MatrixUse::Accumulator) return {sizeof(MatrixReference)};
  return {static_cast<std::uint32_t>(bytes_of(*type.matrix))};
}

Allocation::Allocation(BlockOrder& order, Code& code)
    : order_(order), starts_{0}, lives_(order.types.size()), edges_(order.blocks.size()) {
  for (const BlockOrder::Block& block : order.blocks) {
    starts_.push_back(starts_.back() + block.instructions.size() + 3);
  }
  record_definitions();
  for (std::uint32_t block = 0; block < order.blocks.size(); ++block) record_uses(block);
  plan_rescues();
  assign_slots(code);
}

ValueId Allocation::add_value_like(ValueId value) {
  lives_.emplace_back();
  return order_.add_value_like(value);
}

bool Allocation::has_left_its_loop(ValueId value, std::uint32_t block) const {
  const std::optional<std::uint32_t> home = lives_[index_of(value)].block;
  if (!home) return false;
  const std::optional<BlockOrder::LoopId> loop = order_.blocks[*home].loop;
  return loop && !order_.loops[index_of(*loop)].contains(block);
}

ValueId Allocation::seen_from(ValueId value, std::uint32_t block) const {
  return has_left_its_loop(value, block) ? *lives_[index_of(value)].rescued_in : value;
}

void Allocation::extend(ValueId value, Time time) {
  Life& life = lives_[index_of(value)];
  life.begin = std::min(life.begin.value_or(time), time);
  life.end = std::max(life.end, time);
}

void Allocation::use(ValueId value, std::uint32_t block, Time time) {
  const std::optional<std::uint32_t> home = lives_[index_of(value)].block;
  if (has_left_its_loop(value, block) && !lives_[index_of(value)].rescued_in) {
    const ValueId copy = add_value_like(value);
    lives_[index_of(value)].rescued_in = copy;
    lives_[index_of(copy)].block = home;
  }
  value = seen_from(value, block);
  // The next turn of a loop needs what came from outside it again.
  if (const BlockOrder::Loop* loop = order_.widest_loop(block, home)) {
    time = terminator_time(loop->last) + 1;
  }
  extend(value, time);
  lives_[index_of(value)].last_use = std::max(lives_[index_of(value)].last_use, time);
}

void Allocation::record_definitions() {
  for (std::uint32_t block = 0; block < order_.blocks.size(); ++block) {
    const auto define = [&](ValueId value, Time time) {
      lives_[index_of(value)].block = block;
      extend(value, time);
    };
    for (const ValueId parameter : order_.blocks[block].parameters) {
      define(parameter, starts_[block]);
    }
    const auto& instructions = order_.blocks[block].instructions;
    for (std::size_t i = 0; i < instructions.size(); ++i) {
      if (instructions[i]->result) define(*instructions[i]->result, time_of(block, i));
    }
  }
}

void Allocation::record_uses(std::uint32_t block) {
  const auto& instructions = order_.blocks[block].instructions;
  for (std::size_t i = 0; i < instructions.size(); ++i) {
    for (const ValueId operand : instructions[i]->operands) use(operand, block, time_of(block, i));
  }
  const program::Terminator& terminator = order_.blocks[block].terminator;
  if (terminator.selector) use(*terminator.selector, block, terminator_time(block));
  for (const program::Edge& edge : terminator.edges) {
    edges_[block].push_back(plan_edge(block, edge));
  }
}

Allocation::EdgeCopies Allocation::plan_edge(std::uint32_t block, const program::Edge& edge) {
  const auto target = static_cast<std::uint32_t>(edge.target);
  const Time now = terminator_time(block);
  // Lanes that leave a loop wait with their arguments while the others go round.
  const BlockOrder::Loop* left = order_.widest_loop(block, target);
  const std::vector<ValueId>& parameters = order_.blocks[target].parameters;
  EdgeCopies copies;
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    use(edge.arguments[i], block, now);
    extend(parameters[i], left != nullptr ? starts_[left->first] : now);
    extend(parameters[i], now);
    ValueId from = seen_from(edge.arguments[i], block);
    if (from == parameters[i]) continue;
    if (lives_[index_of(from)].block == target &&
        std::find(parameters.begin(), parameters.end(), from) != parameters.end()) {
      const ValueId aside = add_value_like(from);
      extend(aside, now);
      lives_[index_of(aside)].block = block;
      lives_[index_of(aside)].last_use = now;
      copies.set_aside.push_back({aside, from});
      from = aside;
    }
    copies.arguments.push_back({parameters[i], from});
  }
  return copies;
}

void Allocation::plan_rescues() {
  std::vector<std::vector<ValueId>> by_loop(order_.loops.size());
  for (std::size_t value = 0; value < lives_.size(); ++value) {
    const Life& life = lives_[value];
    if (!life.rescued_in) continue;
    by_loop[index_of(*order_.blocks[*life.block].loop)].push_back(static_cast<ValueId>(value));
    const BlockOrder::Loop* outermost = order_.widest_loop(*life.block, std::nullopt);
    extend(*life.rescued_in, starts_[outermost->first]);
    extend(*life.rescued_in, terminator_time(outermost->last));
  }
  for (std::uint32_t block = 0; block < order_.blocks.size(); ++block) {
    const std::optional<BlockOrder::LoopId> innermost = order_.blocks[block].loop;
    const Time now = terminator_time(block);
    for (std::size_t edge = 0; edge < edges_[block].size(); ++edge) {
      const auto target =
          static_cast<std::uint32_t>(order_.blocks[block].terminator.edges[edge].target);
      for (auto loop = innermost; loop && !order_.loops[index_of(*loop)].contains(target);
           loop = order_.loops[index_of(*loop)].parent) {
        for (const ValueId value : by_loop[index_of(*loop)]) {
          Life& life = lives_[index_of(value)];
          if (*life.block > block) continue;
          // From within an inner loop, lanes may leave on any turn.
          const BlockOrder::Loop* inner = order_.widest_loop(block, life.block);
          const Time until = inner != nullptr ? terminator_time(inner->last) + 1 : now;
          extend(value, until);
          life.last_use = std::max(life.last_use, until);
          edges_[block][edge].rescued.push_back({*life.rescued_in, value});
        }
      }
    }
  }
}

void Allocation::assign_slots(Code& code) {
  using Kind = std::variant<RegisterShape, MatrixType>;
  const auto kind_of = [&](std::size_t value) {
    const program::Type& type = order_.types[value];
    return spans_threads(type) ? Kind(*type.matrix) : Kind(register_shape(type));
  };
  const auto add_slot = [&](const Kind& kind, const Bytes* constant) {
    if (const auto* type = std::get_if<MatrixType>(&kind))
      return append<Slot>(code.matrices, *type);
    return append<Slot>(code.numbers, NumberSlot{std::get<RegisterShape>(kind), constant});
  };

  using Event = std::pair<Time, std::size_t>;  // And a value.
  std::vector<Event> births;
  for (std::size_t value = 0; value < lives_.size(); ++value) {
    if (!lives_[value].begin) continue;
    const auto& values = code.program->values;
    if (value < values.size() && values[value].constant) {
      lives_[value].slot = add_slot(kind_of(value), &*values[value].constant);
    } else {
      births.emplace_back(*lives_[value].begin, value);
    }
  }
  std::sort(births.begin(), births.end());

  std::priority_queue<Event, std::vector<Event>, std::greater<>> deaths;
  std::map<Kind, std::vector<Slot>> unused;
  for (const auto& [time, value] : births) {
    for (; !deaths.empty() && deaths.top().first < time; deaths.pop()) {
      unused[kind_of(deaths.top().second)].push_back(lives_[deaths.top().second].slot);
    }
    const Kind kind = kind_of(value);
    std::vector<Slot>& slots = unused[kind];
    if (slots.empty()) slots.push_back(add_slot(kind, nullptr));
    lives_[value].slot = slots.back();
    slots.pop_back();
    deaths.emplace(lives_[value].end, value);
  }
}

bool Allocation::is_last_use(ValueId value, std::uint32_t block, std::size_t instruction) const {
  const Life& life = lives_[index_of(seen_from(value, block))];
  return life.block && life.last_use == time_of(block, instruction);
}

Jump Allocation::jump(std::uint32_t block, std::size_t edge) const {
  const auto moves = [&](const std::vector<Copy>& copies) {
    std::vector<Move> result;
    result.reserve(copies.size());
    for (const auto& [to, from] : copies) {
      result.push_back({lives_[index_of(to)].slot, lives_[index_of(from)].slot,
                        spans_threads(order_.types[index_of(to)])});
    }
    return result;
  };
  const EdgeCopies& copies = edges_[block][edge];
  const auto target =
      static_cast<std::uint32_t>(order_.blocks[block].terminator.edges[edge].target);
  Jump jump{.target = target,
            .goes_back = target <= block,
            .rescued = moves(copies.rescued),
            .set_aside = moves(copies.set_aside),
            .arguments = moves(copies.arguments)};
  std::map<ValueId, std::size_t> last_moves;
  for (std::size_t i = 0; i < copies.arguments.size(); ++i)
    last_moves[copies.arguments[i].from] = i;
  for (const auto& [value, i] : last_moves) {
    const Life& life = lives_[index_of(value)];
    jump.arguments[i].is_last_use = life.block && life.last_use == terminator_time(block);
  }
  return jump;
}

}  // namespace tilecheck::cpu
