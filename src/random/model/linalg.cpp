// The machine's matrices, and the results that it leaves.
#include <fmt/core.h>

#include <algorithm>
#include <ranges>
#include <tuple>

#include "kernel/rules.h"
#include "oracle/sum.h"
#include "random/model/arithmetic.h"
#include "random/model/machine.h"
#include "spec/limits.h"
#include "support/ids.h"

namespace tilecheck::random {
namespace {

using oracle::Acceptable;
using oracle::AcceptableMatrix;

template <typename Element>
AcceptableMatrix gathered(ComponentType type, Shape shape, const Element& element) {
  AcceptableMatrix matrix{type, shape};
  matrix.elements.reserve(shape.elements());
  oracle::for_each_coordinate(shape,
                              [&](Coordinate at) { matrix.elements.push_back(element(at)); });
  return matrix;
}

std::shared_ptr<const AcceptableMatrix> share(AcceptableMatrix matrix) {
  return std::make_shared<const AcceptableMatrix>(std::move(matrix));
}

// A row for each of the threads.
AcceptableMatrix rows_of(const Value& vectors, ComponentType type,
                         std::span<const std::uint32_t> threads) {
  return gathered(type, {static_cast<std::uint32_t>(threads.size()), vectors.length},
                  [&](Coordinate at) { return vectors.at(threads[at.row], at.column); });
}

// The older dialects cannot tell a driver the sign of such an operand.
void require_no_sign(ComponentType from, const Acceptable& value, ComponentType to) {
  if (is_float(from) || from == to || (value.low >> (8 * size_of(from) - 1)) == 0) return;
  demand(!is_unsigned(from) && !is_unsigned(to), "the result depends on an operand's sign");
}

oracle::Placement tight_rows(const oracle::Matrix& matrix) {
  return {0, matrix.shape.columns * size_of(matrix.type)};
}

}  // namespace

const MatrixType& Machine::matrix_type(kernel::VariableId id) const {
  return std::get<MatrixType>(type_of(id));
}

const Machine::Tile& Machine::tile(kernel::VariableId id, const Owner& owner) {
  return variable(id)->matrices[owner.number];
}

// The owners that are not active keep what they have.
template <typename Make>
void Machine::make_matrices(kernel::VariableId id, const Make& make) {
  const MatrixType& type = matrix_type(id);
  Value made = variable(id) ? *variable(id) : Value{};
  made.matrices.resize(owner_of(type.scope, thread_count_));
  for (const Owner& owner : owners(type.scope)) {
    spend(1 + (type.scope == MatrixScope::Thread ? 0 : type.shape.elements() / 8));
    made.matrices[owner.number] = make(owner);
  }
  variable(id) = std::make_shared<const Value>(std::move(made));
}

void Machine::assign_matrix(kernel::VariableId id, const Value& value) {
  make_matrices(id, [&](const Owner& owner) { return value.matrices[owner.number]; });
}

// Memory.

template <typename Visit>
void Machine::each_place(const kernel::Place& place, const MatrixType& type,
                         ComponentType in_memory, const Visit& visit) {
  const Held offset = evaluate(place.offset);
  const Held stride = evaluate(place.stride);
  const bool in_array = std::holds_alternative<kernel::SharedId>(place.memory);
  const std::uint32_t unit = in_array ? size_of(in_memory) : 1;
  const Shape lines = place.layout == MatrixLayout::ColMajor ? type.shape.transposed() : type.shape;
  for (const Owner& owner : owners(type.scope)) {
    const oracle::Placement at{std::uint64_t{word_of(shared_by(owner, *offset))} * unit,
                               word_of(shared_by(owner, *stride)) * unit, place.layout};
    demand(at.offset % place.alignment == 0 && at.stride % kStrideAlignment == 0,
           "a matrix is misaligned");
    if (!is_optimal(place.layout)) {
      demand(at.stride >= lines.columns * size_of(in_memory), "a stride is less than a line");
      // A device may check the bounds of the last line by its stride.
      const std::uint64_t end = at.offset + std::uint64_t{lines.rows} * at.stride;
      reach(place.memory, ComponentType::U8, end - 1);
      demand(!in_array || end <= memory_of(place.memory, 0).size(), "a matrix is out of bounds");
    }
    visit(owner, at);
  }
}

const OptimalMatrix& Machine::optimal_at(const kernel::Place& place, std::uint64_t offset) const {
  const auto& held = specimen_.buffers[index_of(std::get<kernel::BufferId>(place.memory))].optimal;
  demand(held && held->offset == offset && held->layout == stored_layout(place.layout),
         "no matrix was converted to this place");
  return *held;
}

void Machine::step(const kernel::MatrixLoad& action) {
  const MatrixType& type = matrix_type(action.result);
  const kernel::Place& place = action.place;
  const auto load_one = [&](const Owner& owner, const oracle::Placement& at) {
    if (!is_optimal(at.layout)) {
      return gathered(type.component, type.shape, [&](Coordinate element) {
        return read(place.memory, type.component, address(type.component, at, element), owner.first,
                    false);
      });
    }
    const oracle::Matrix& stored = optimal_at(place, at.offset).values;
    AcceptableMatrix values = same_bits(is_transposed(at.layout) ? transposed(stored) : stored);
    demand(values.type == type.component && values.shape == type.shape,
           "another matrix was converted to this place");
    return values;
  };
  std::map<std::uint32_t, Tile> by_owner;
  // Thread matrices are read-only, and many threads load the same one.
  std::map<std::pair<std::uint64_t, std::uint32_t>, Tile> by_place;
  each_place(place, type, type.component, [&](const Owner& owner, const oracle::Placement& at) {
    Tile& loaded_here = by_place[{at.offset, at.stride}];
    if (!loaded_here || type.scope != MatrixScope::Thread) loaded_here = share(load_one(owner, at));
    by_owner[owner.number] = loaded_here;
  });
  make_matrices(action.result, [&](const Owner& owner) { return by_owner[owner.number]; });
}

void Machine::step(const kernel::MatrixStore& action) {
  const MatrixType& type = matrix_type(action.matrix);
  const kernel::Place& place = action.place;
  each_place(place, type, type.component, [&](const Owner& owner, const oracle::Placement& at) {
    const AcceptableMatrix& values = *tile(action.matrix, owner);
    oracle::for_each_coordinate(type.shape, [&](Coordinate element) {
      write(place.memory, type.component, address(type.component, at, element), values.at(element),
            owner.first, false);
    });
    if (const auto* buffer = std::get_if<kernel::BufferId>(&place.memory)) {
      now_.stored.push_back({*buffer, at, type.component, type.shape});
    }
  });
}

void Machine::step(const kernel::MatrixInterlockedAccumulate& action) {
  const MatrixType& type = matrix_type(action.matrix);
  const kernel::Place& place = action.place;
  const ComponentType target = action.target;
  each_place(place, type, target, [&](const Owner& owner, const oracle::Placement& at) {
    const oracle::Matrix values = held_as(*tile(action.matrix, owner), target);
    if (is_optimal(at.layout)) {
      const oracle::Matrix& start = optimal_at(place, at.offset).values;
      demand(start.type == target && start.shape == type.shape,
             "another matrix was converted to this place");
      spend(type.shape.elements());
      return oracle::for_each_coordinate(type.shape, [&](Coordinate element) {
        memory_of(place.memory, owner.first)
            .add(target, address(target, tight_rows(start), element), values.at(element),
                 actor(place.memory, owner.first, false));
      });
    }
    oracle::for_each_coordinate(type.shape, [&](Coordinate element) {
      add(place.memory, target, address(target, at, element), values.at(element), owner.first);
    });
    if (const auto* buffer = std::get_if<kernel::BufferId>(&place.memory)) {
      now_.stored.push_back({*buffer, at, target, type.shape});
    }
  });
}

// Elements. A thread's hand is every n-th element, from one that depends on the dealing.

std::uint32_t Machine::hand_of(const MatrixType& type, std::uint32_t thread) const {
  const std::uint32_t size = threads_in(type.scope);
  if (dealing_ == Dealing::InOrder) return thread % size;
  const auto turn = 1 + index_of(type.use) + 3 * index_of(type.component) + type.shape.rows;
  return static_cast<std::uint32_t>((size - 1 - thread % size + turn) % size);
}

std::uint32_t Machine::elements_held(const MatrixType& type, std::uint32_t thread) const {
  const std::uint32_t hand = hand_of(type, thread);
  const std::uint32_t all = type.shape.elements();
  // The shuffled dealing gives every second hand to its neighbour, so that lengths differ.
  const std::uint32_t size = threads_in(type.scope);
  if (dealing_ == Dealing::InOrder) return hand < all ? divide_up(all - hand, size) : 0;
  const std::uint32_t first = hand / 2;
  return hand % 2 == 0 && first < all ? divide_up(all - first, divide_up(size, 2U)) : 0;
}

std::uint32_t Machine::element_number(const MatrixType& type, std::uint32_t thread,
                                      const Value& index) const {
  const std::uint32_t i = word_of(index.at(thread));
  demand(i < elements_held(type, thread), "an element's index is out of range");
  const std::uint32_t size = threads_in(type.scope);
  const std::uint32_t hand = hand_of(type, thread);
  if (dealing_ == Dealing::InOrder) return hand + i * size;
  return type.shape.elements() - 1 - (hand / 2 + i * divide_up(size, 2U));
}

void Machine::step(const kernel::Length& action) {
  // A walk over the elements reaches them all only if every thread takes part.
  owners(matrix_type(action.matrix).scope);
  std::vector<Acceptable> lengths;
  for (const std::uint32_t thread : now_.active) {
    lengths.push_back(Acceptable::exactly(elements_held(matrix_type(action.matrix), thread)));
  }
  variable(action.result) = new_numbers(1, std::move(lengths));
}

void Machine::step(const kernel::GetCoordinate& action) {
  const MatrixType& type = matrix_type(action.matrix);
  const Held index = evaluate(action.index);
  if (!loops_.empty()) loops_.back().walks_elements = true;
  std::vector<Acceptable> places;
  for (const std::uint32_t thread : now_.active) {
    const std::uint32_t number = element_number(type, thread, *index);
    places.push_back(Acceptable::exactly(number / type.shape.columns));
    places.push_back(Acceptable::exactly(number % type.shape.columns));
  }
  variable(action.result) = new_numbers(2, std::move(places));
}

void Machine::step(const kernel::Get& action) {
  const MatrixType& type = matrix_type(action.matrix);
  const Held index = evaluate(action.index);
  std::vector<Acceptable> values;
  for (const std::uint32_t thread : now_.active) {
    const Tile& matrix = tile(action.matrix, {owner_of(type.scope, thread)});
    values.push_back(matrix->elements[element_number(type, thread, *index)]);
  }
  variable(action.result) = new_numbers(1, std::move(values));
}

void Machine::step(const kernel::Set& action) {
  const MatrixType& type = matrix_type(action.matrix);
  const Held index = evaluate(action.index);
  const Held value = evaluate(action.value);
  Value changed = *variable(action.matrix);
  std::map<std::uint32_t, std::shared_ptr<AcceptableMatrix>> copies;
  for (const std::uint32_t thread : now_.active) {
    const std::uint32_t owner = owner_of(type.scope, thread);
    std::shared_ptr<AcceptableMatrix>& copy = copies[owner];
    if (!copy) {
      spend(type.shape.elements() / 64);
      changed.matrices[owner] = copy = std::make_shared<AcceptableMatrix>(*changed.matrices[owner]);
    }
    copy->elements[element_number(type, thread, *index)] = value->at(thread);
  }
  variable(action.matrix) = std::make_shared<const Value>(std::move(changed));
}

void Machine::step(const kernel::AccumulatorLayout& action) {
  variable(action.result) = evaluate(static_cast<std::uint32_t>(dealing_));
}

// Arithmetic.

void Machine::step(const kernel::Splat& action) {
  const MatrixType& type = matrix_type(action.result);
  const ComponentType from = kernel::require_scalar(action.value);
  const Held value = evaluate(action.value);
  make_matrices(action.result, [&](const Owner& owner) {
    const Acceptable& scalar = shared_by(owner, *value);
    require_no_sign(from, scalar, type.component);
    return share(uniformly(type.component, type.shape, converted(from, scalar, type.component)));
  });
}

void Machine::step(const kernel::Cast& action) {
  const MatrixType& type = matrix_type(action.result);
  make_matrices(action.result, [&](const Owner& owner) {
    const AcceptableMatrix& from = *tile(action.matrix, owner);
    spend(type.shape.elements());
    return share(gathered(type.component, type.shape, [&](Coordinate at) {
      const Coordinate source = action.transpose ? Coordinate{at.column, at.row} : at;
      return converted(from.type, from.at(source), type.component);
    }));
  });
}

void Machine::step(const kernel::Multiply& action) {
  const MatrixType& type = matrix_type(action.result);
  make_matrices(action.result, [&](const Owner& owner) {
    spend(3 * type.shape.elements());
    return share(product(known(*tile(action.a, owner)), known(*tile(action.b, owner)),
                         type.component, std::nullopt, judging_));
  });
}

void Machine::step(const kernel::MultiplyAccumulate& action) {
  const MatrixType& type = matrix_type(action.accumulator);
  make_matrices(action.accumulator, [&](const Owner& owner) {
    spend(3 * type.shape.elements());
    return share(product(known(*tile(action.a, owner)), known(*tile(action.b, owner)),
                         type.component, known(*tile(action.accumulator, owner)), judging_));
  });
}

void Machine::step(const kernel::Accumulate& action) {
  const MatrixType& type = matrix_type(action.accumulator);
  demand(is_float(type.component) == is_float(matrix_type(action.addend).component),
         "a float and an integer matrix are added");
  make_matrices(action.accumulator, [&](const Owner& owner) {
    spend(2 * type.shape.elements());
    return share(same_values(exact_sum(known(*tile(action.accumulator, owner)),
                                       held_as(*tile(action.addend, owner), type.component))));
  });
}

void Machine::step(const kernel::MatVec& action) {
  const auto result = std::get<VectorType>(type_of(action.result));
  const ComponentType given = kernel::require_vector(action.input).component;
  const ComponentType weights = matrix_type(action.matrix).component;
  // Integers of one size are multiplied as they are, whatever their signs.
  const bool stays = !is_float(given) && !is_float(weights) && size_of(given) == size_of(weights);
  // Floats are rounded and saturated to meet 8-bit integers, unless the device emulates its inputs.
  const bool narrows = judging_.is_foreign && is_float(given) && !is_float(weights) &&
                       !judging_.allowances.emulated_inputs;
  const Held input = evaluate(action.input);
  Held bias;
  ComponentType bias_type = result.component;
  if (const auto* vector = std::get_if<kernel::Expr>(&action.bias)) {
    bias_type = kernel::require_vector(*vector).component;
    bias = evaluate(*vector);
  } else if (const auto* reference = std::get_if<kernel::VectorRef>(&action.bias)) {
    bias_type = reference->component;
    bias = load({bias_type, result.length}, reference->buffer, reference->offset);
  }

  std::vector<Acceptable> results;
  const std::vector<Tile>& matrices = variable(action.matrix)->matrices;
  // Neighbours that have one matrix share one product.
  for (auto first = now_.active.begin(); first != now_.active.end();) {
    const auto end = std::find_if(first, now_.active.end(), [&](std::uint32_t thread) {
      return matrices[thread] != matrices[*first];
    });
    const std::span<const std::uint32_t> threads(first, end);
    spend(matrices[*first]->elements.size() + threads.size() * (input->length + result.length));
    std::optional<oracle::Matrix> addend;
    if (bias) addend = held_as(rows_of(*bias, bias_type, threads), result.component);
    const AcceptableMatrix vectors = rows_of(*input, given, threads);
    const AcceptableMatrix rows =
        product(narrows ? converted_uniquely(known(vectors), weights)
                        : held_as(vectors, stays ? given : weights),
                transposed(known(*matrices[*first])), result.component, addend, judging_);
    results.insert(results.end(), rows.elements.begin(), rows.elements.end());
    first = end;
  }
  variable(action.result) = new_numbers(result.length, std::move(results));
}

void Machine::step(const kernel::OuterProduct& action) {
  const MatrixType& type = matrix_type(action.result);
  const ComponentType given = kernel::require_vector(action.a).component;
  const Held a = evaluate(action.a);
  const Held b = evaluate(action.b);
  make_matrices(action.result, [&](const Owner& owner) {
    spend(2 * type.shape.elements());
    const auto row = [&](const Value& vectors) {
      const AcceptableMatrix own = rows_of(vectors, given, {&owner.first, 1});
      for (const Acceptable& one : own.elements) require_no_sign(given, one, type.component);
      return held_as(own, type.component);
    };
    return share(product(transposed(row(*a)), row(*b), type.component, std::nullopt, judging_));
  });
}

void Machine::step(const kernel::Convert& action) {
  const ComponentType from = kernel::require_vector(action.input).component;
  const auto to = std::get<VectorType>(type_of(action.result));
  const Held input = evaluate(action.input);
  spend(now_.active.size() * to.length);
  std::vector<Acceptable> results = rows_of(*input, from, now_.active).elements;
  for (Acceptable& one : results) one = converted(from, one, to.component);
  variable(action.result) = new_numbers(to.length, std::move(results));
}

void Machine::step(const kernel::VectorInterlockedAccumulate& action) {
  const auto [type, length] = kernel::require_vector(action.vector);
  const Held offset = evaluate(action.offset);
  const Held vector = evaluate(action.vector);
  demand(length * size_of(type) % kStrideAlignment == 0, "the bytes after a vector are left open");
  for (const std::uint32_t thread : now_.active) {
    const std::uint64_t first = word_of(offset->at(thread));
    demand(first % kVectorAccumulateAlignment == 0, "a vector is misaligned");
    for (std::uint32_t i = 0; i < length; ++i) {
      add(action.buffer, type, first + i * size_of(type), number_of(type, vector->at(thread, i)),
          thread);
    }
  }
}

// Results.

std::vector<oracle::ExpectedResult> Machine::results(kernel::BufferId buffer) const {
  const Memory& memory = buffers_[index_of(buffer)];
  std::vector<oracle::ExpectedResult> found;
  std::vector<bool> covered(memory.size());
  const auto add_result = [&](const oracle::Placement& at, AcceptableMatrix values) {
    oracle::for_each_coordinate(values.shape, [&](Coordinate element) {
      const auto first = static_cast<std::ptrdiff_t>(address(values.type, at, element));
      std::fill_n(covered.begin() + first, size_of(values.type), true);
    });
    const std::string& name = kernel_.buffers[index_of(buffer)].name;
    found.push_back({at.offset == 0 ? name : fmt::format("{} from byte {}", name, at.offset),
                     kRule,
                     at,
                     {std::move(values)}});
  };

  // A failure is best told by the rows and columns of the matrix that was stored last.
  for (const auto& store : std::views::reverse(now_.stored)) {
    if (store.buffer != buffer || covered[store.placement.offset]) continue;
    bool is_whole = true;
    AcceptableMatrix values = gathered(store.type, store.shape, [&](Coordinate at) {
      const auto value = memory.written(store.type, address(store.type, store.placement, at));
      is_whole = is_whole && value;
      return value.value_or(Acceptable{});
    });
    if (is_whole) add_result(store.placement, std::move(values));
  }
  for (std::uint64_t start = 0; start < memory.size(); ++start) {
    if (covered[start] || !memory.written_type(start)) continue;
    AcceptableMatrix run{*memory.written_type(start)};
    for (std::uint64_t at = start; at < memory.size() && !covered[at]; at += size_of(run.type)) {
      const std::optional<Acceptable> value = memory.written(run.type, at);
      if (!value) break;
      run.elements.push_back(*value);
    }
    if (run.elements.empty()) run = {ComponentType::U8, {}, {memory.byte(start)}};
    run.shape = {1, static_cast<std::uint32_t>(run.elements.size())};
    add_result({start}, std::move(run));
  }
  return found;
}

AcceptableMatrix Machine::optimal_result(kernel::BufferId buffer) const {
  const oracle::Matrix& start = specimen_.buffers[index_of(buffer)].optimal->values;
  return gathered(start.type, start.shape, [&](Coordinate at) {
    return buffers_[index_of(buffer)]
        .written(start.type, address(start.type, tight_rows(start), at))
        .value_or(Acceptable::exactly(start.bits_at(at)));
  });
}

bool Machine::agrees_with(const Machine& other) const {
  for (std::size_t i = 0; i < buffers_.size(); ++i) {
    const Memory& ours = buffers_[i];
    const Memory& theirs = other.buffers_[i];
    for (std::uint64_t at = 0; at < ours.size(); ++at) {
      const ComponentType type = ours.written_type(at).value_or(ComponentType::U8);
      if (ours.byte(at) != theirs.byte(at) || ours.written(type, at) != theirs.written(type, at)) {
        return false;
      }
    }
  }
  return true;
}

}  // namespace tilecheck::random
