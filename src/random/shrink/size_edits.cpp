#include <algorithm>
#include <bit>
#include <map>
#include <set>

#include "kernel/rules.h"
#include "kernel/walk.h"
#include "random/model/arithmetic.h"
#include "random/model/machine.h"
#include "random/shrink/edits.h"
#include "spec/limits.h"
#include "support/ids.h"

namespace tilecheck::random {
namespace {

using kernel::Builtin;
using kernel::Expr;
using kernel::Operator;
using kernel::Statement;

constexpr ComponentType kU32 = ComponentType::U32;

std::optional<std::uint32_t> word(const Expr& value) {
  const std::optional<double> known = kernel::constant_value(value);
  if (!known || value.type() != kernel::Type{kU32}) return std::nullopt;
  return static_cast<std::uint32_t>(*known);
}

Expr folded(const Expr& node) {
  using enum Operator;
  const auto* operation = std::get_if<kernel::Operation>(&node.node().term);
  if (operation == nullptr || operation->operands.size() != 2 ||
      node.type() != kernel::Type{kU32}) {
    return node;
  }
  const Operator op = operation->op;
  const Expr& a = operation->operands[0];
  const Expr& b = operation->operands[1];
  if (word(a) && word(b)) {
    return word_of(operated(op, kU32, oracle::Acceptable::exactly(*word(a)),
                            oracle::Acceptable::exactly(*word(b))));
  }
  if (op == Multiply && (word(a) == 0U || word(b) == 0U)) return 0;
  if (op != Add && op != Multiply) return node;
  const std::uint32_t neutral = op == Add ? 0 : 1;
  if (word(a) == neutral) return b;
  if (word(b) == neutral) return a;
  const auto* inner = std::get_if<kernel::Operation>(&a.node().term);
  if (op == Add && word(b) && inner != nullptr && inner->op == Add && word(inner->operands[1])) {
    return folded(inner->operands[0] + (*word(inner->operands[1]) + *word(b)));
  }
  return node;
}

void substitute(kernel::Kernel& kernel, const std::map<Builtin, Expr>& values) {
  kernel::change_expressions(kernel.body, [&](const Expr& node) {
    const auto* which = std::get_if<Builtin>(&node.node().term);
    return which != nullptr && values.contains(*which) ? values.at(*which) : node;
  });
}

// The lower or the upper half of `count` things.
struct Half {
  Half(std::uint32_t count, bool is_upper)
      : first(is_upper ? count / 2 : 0), size(is_upper ? count - count / 2 : count / 2) {
    demand(count > 1, "one thing has no halves");
  }

  Expr moved(Builtin which, std::uint32_t unit = 1) const {
    return size == 1 && unit == 1 ? first : builtin(which) + first * unit;
  }

  std::uint32_t first;
  std::uint32_t size;
};

// The offset of a statement that reaches a buffer.
Expr* offset_of(Statement& statement) {
  if (kernel::Place* place = parts_of(statement).place) return &place->offset;
  if (auto* product = std::get_if<kernel::MatVec>(&statement.action)) {
    return &std::get<kernel::VectorRef>(product->bias).offset;
  }
  return parts_of(statement).expressions.front();
}

std::vector<Statement*> users_of(kernel::Kernel& kernel, std::size_t buffer) {
  std::vector<Statement*> users = statements_of(kernel);
  std::erase_if(users, [&](Statement* one) {
    const kernel::BufferId* id = parts_of(*one).buffer;
    return id == nullptr || index_of(*id) != buffer;
  });
  return users;
}

template <typename Visit>
void each_side(Specimen& specimen, const Visit& visit) {
  for (kernel::Variable& variable : specimen.kernel.variables) {
    if (auto* vector = std::get_if<VectorType>(&variable.type)) visit(vector->length);
    if (auto* matrix = std::get_if<MatrixType>(&variable.type)) {
      visit(matrix->shape.rows);
      visit(matrix->shape.columns);
    }
  }
}

}  // namespace

void fold_constants(kernel::Kernel& kernel) {
  kernel::change_expressions(kernel.body, folded);
}

// All of them, and then one at a time.
bool fix_parameters(Editing editing) {
  const std::vector<std::uint32_t>& values = editing.specimen.parameters;
  kernel::change_expressions(editing.specimen.kernel.body, [&](const Expr& node) {
    const auto* id = std::get_if<kernel::ParameterId>(&node.node().term);
    const bool is_fixed = id != nullptr && (editing.way == 0 || editing.way == index_of(*id) + 1);
    return is_fixed ? Expr(values[index_of(*id)]) : node;
  });
  return editing.way <= values.size();
}

bool halve_groups(Editing editing) {
  if (editing.way > 1) return false;
  kernel::Kernel& kernel = editing.specimen.kernel;
  const Half half(editing.specimen.groups, editing.way == 1);
  editing.specimen.groups = half.size;
  substitute(kernel, {{Builtin::GroupId, half.moved(Builtin::GroupId)},
                      {Builtin::DispatchThreadId,
                       builtin(Builtin::DispatchThreadId) + half.first * kernel.threads()[0]}});
  return true;
}

// First a group is made flat. Then it loses waves, and then threads.
bool halve_threads(Editing editing) {
  using enum Builtin;
  kernel::Kernel& kernel = editing.specimen.kernel;
  const auto [width, height, depth] = kernel.threads();
  if (editing.way == 0) {
    demand(height * depth > 1, "the group is flat");
    const Expr index = builtin(GroupIndex);
    substitute(kernel, {{ThreadX, index % width},
                        {ThreadY, index / width % height},
                        {ThreadZ, index / (width * height)}});
    kernel.group_height = kernel.group_depth = 1;
    return true;
  }
  if (editing.way > 2) return false;
  demand(height * depth == 1, "the group is not flat");
  const bool by_waves = width > kernel.wave_size && width % kernel.wave_size == 0;
  const std::uint32_t unit = by_waves ? kernel.wave_size : 1;
  const Half half(width / unit, editing.way == 2);
  kernel.group_size = half.size * unit;
  // A loop that the threads share out goes on covering everything.
  std::vector<kernel::For*> shared_out;
  for (Statement* statement : statements_of(kernel)) {
    auto* loop = std::get_if<kernel::For>(&statement->action);
    const auto* first = loop != nullptr ? std::get_if<Builtin>(&loop->first.node().term) : nullptr;
    if (first != nullptr && *first == GroupIndex && word(loop->step) == width) {
      shared_out.push_back(loop);
    }
  }
  const Expr index = half.moved(GroupIndex, unit);
  const Expr group = editing.specimen.groups > 1 ? builtin(GroupId) : 0;
  substitute(kernel, {{GroupIndex, index},
                      {ThreadX, index},
                      {DispatchThreadId, group * width + index},
                      {GroupWaveCount, divide_up(width, kernel.wave_size)},
                      {GroupWaveIndex, by_waves ? half.moved(GroupWaveIndex) : 0},
                      {LaneIndex, by_waves ? builtin(LaneIndex) : half.moved(LaneIndex)}});
  for (kernel::For* loop : shared_out) {
    loop->first = builtin(GroupIndex);
    loop->step = kernel.group_size;
  }
  return true;
}

bool halve_loop(Editing editing) {
  const std::vector<Statement*> all = statements_of(editing.specimen.kernel);
  if (editing.way / 2 >= all.size()) return false;
  auto* loop = std::get_if<kernel::For>(&all[editing.way / 2]->action);
  demand(loop != nullptr && word(loop->first) && word(loop->end) > word(loop->first) &&
             word(loop->step),
         "the statement is no loop with constant bounds");
  const std::uint32_t first = *word(loop->first);
  const std::uint32_t step = *word(loop->step);
  const Half half(divide_up(*word(loop->end) - first, step), editing.way % 2 == 1);
  loop->first = first + half.first * step;
  loop->end = first + (half.first + half.size) * step;
  return true;
}

// All sides of one length get another, as the operands of a product must agree. The last way keeps
// the upper half of the vectors.
bool shorten_side(Editing editing) {
  Specimen& specimen = editing.specimen;
  std::set<std::uint32_t> sides;
  each_side(specimen, [&](std::uint32_t side) { sides.insert(side); });
  constexpr std::uint32_t kWays = 6;
  if (editing.way / kWays >= sides.size()) return false;
  const std::uint32_t old = *std::next(sides.rbegin(), editing.way / kWays);
  const bool is_upper = editing.way % kWays == kWays - 1;
  const Half half(old, is_upper);
  const std::uint32_t now =
      std::array{1U, 4U, 8U, 16U, half.size, half.size}.at(editing.way % kWays);
  demand(now < old, "the side is that short");

  for (Statement* statement : statements_of(specimen.kernel)) {
    auto* load = std::get_if<kernel::BufferLoad>(&statement->action);
    if (load == nullptr || !is_upper) continue;
    const kernel::Type type = specimen.read(load->result).type();
    if (const auto* vector = std::get_if<VectorType>(&type); vector && vector->length == old) {
      load->offset = load->offset + half.first * size_of(vector->component);
    }
  }
  const auto shorten = [&](std::uint32_t& side) { side = side == old ? now : side; };
  each_side(specimen, shorten);
  kernel::change_expressions(specimen.kernel.body, [&](const Expr& node) {
    kernel::Node made = node.node();
    if (auto* vector = std::get_if<VectorType>(&made.type)) shorten(vector->length);
    return Expr(std::move(made));
  });
  for (BufferContents& buffer : specimen.buffers) {
    if (!buffer.optimal) continue;
    Shape shape = buffer.optimal->values.shape;
    shorten(shape.rows);
    shorten(shape.columns);
    buffer.optimal->values = block(buffer.optimal->values, {}, shape);
  }
  return true;
}

// One node of an expression becomes 0, 1 or an operand of its own. The outer nodes come first.
bool simplify(Editing editing) {
  constexpr std::uint32_t kWays = 5;
  kernel::Block& body = editing.specimen.kernel.body;
  std::uint32_t left = 0;
  kernel::change_expressions(body, [&](const Expr& node) { return ++left, node; });
  if (editing.way / kWays >= left) return false;
  kernel::change_expressions(body, [&](const Expr& node) {
    if (--left != editing.way / kWays) return node;
    const std::uint32_t way = editing.way % kWays;
    if (way < 2) return kernel::constant(kernel::require_scalar(node), way);
    const auto* operation = std::get_if<kernel::Operation>(&node.node().term);
    demand(operation != nullptr, "the node has no operands");
    return operation->operands.at(way - 2);
  });
  return true;
}

// To the bytes that are reached, by less and less; at last only its end.
bool trim_buffer(Editing editing) {
  constexpr std::array kAlignments = {kStrideAlignment, kMatrixAlignment, 1U << 31};
  Specimen& specimen = editing.specimen;
  const std::size_t buffer = editing.way / kAlignments.size();
  if (buffer >= specimen.buffers.size()) return false;
  demand(!specimen.buffers[buffer].optimal, "only the device knows the buffer's size");
  Machine machine(specimen, editing.judging, Dealing::InOrder);
  machine.run(specimen.kernel.body);
  const auto [first, end] = machine.extent(static_cast<kernel::BufferId>(buffer));
  const std::uint32_t alignment = kAlignments.at(editing.way % kAlignments.size());
  const auto cut = static_cast<std::uint32_t>(first / alignment * alignment);
  Bytes& bytes = specimen.buffers[buffer].bytes;
  bytes.resize(
      std::min<std::size_t>(bytes.size(), round_up<std::size_t>(end + (end == 0 ? 1 : 0), 16)));
  bytes.erase(bytes.begin(), bytes.begin() + cut);
  for (Statement* user : users_of(specimen.kernel, buffer)) {
    Expr& offset = *offset_of(*user);
    const Expr back = folded(offset + (0 - cut));
    const auto* sum = std::get_if<kernel::Operation>(&back.node().term);
    const bool wraps =
        sum != nullptr && sum->op == Operator::Add && word(sum->operands[1]) > ~0U / 2;
    offset = wraps ? offset - cut : back;
  }
  return true;
}

// All the bytes of an input that are not zero yet, a half of them, or a quarter.
bool zero_data(Editing editing) {
  constexpr std::uint32_t kWays = 7;
  constexpr std::size_t kWidest = 8;  // No element is cut in two.
  Specimen& specimen = editing.specimen;
  const std::size_t buffer = editing.way / kWays;
  if (buffer >= specimen.buffers.size()) return false;
  demand(!specimen.kernel.buffers[buffer].writable, "an output keeps its poison");
  Bytes& bytes = specimen.buffers[buffer].bytes;
  std::vector<std::size_t> used;
  for (std::size_t at = 0; at + kWidest <= bytes.size(); at += kWidest) {
    if (read_unaligned<std::uint64_t>(&bytes[at]) != 0) used.push_back(at);
  }
  const std::size_t ranges = std::bit_floor(editing.way % kWays + 1);
  const std::size_t range = editing.way % kWays + 1 - ranges;
  for (std::size_t i = range * used.size() / ranges; i < (range + 1) * used.size() / ranges; ++i) {
    write_unaligned(&bytes[used[i]], std::uint64_t{0});
  }
  return true;
}

}  // namespace tilecheck::random
