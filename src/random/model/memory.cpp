#include "random/model/memory.h"

#include <algorithm>

#include "oracle/sum.h"
#include "random/model/arithmetic.h"
#include "random/model/illegal.h"

namespace tilecheck::random {
namespace {

using oracle::Acceptable;

void require_order(const Actor& earlier, const Actor& now) {
  if (earlier.barriers == 0) return;
  demand(earlier.group == now.group, "two groups race for one byte");
  if (earlier.barriers != now.barriers) return;
  if (earlier.thread != now.thread || now.thread == Actor::kSeveral) throw MissingBarrier();
}

// For accesses that may meet each other.
void join(Actor& earlier, const Actor& now) {
  if (earlier.barriers != 0 && earlier.group != now.group) {
    earlier.group = Actor::kSeveral;
  } else if (earlier.barriers != now.barriers) {
    earlier = now;
  } else if (earlier.thread != now.thread) {
    earlier.thread = Actor::kSeveral;
  }
}

}  // namespace

void Memory::extend(ByteSpan initial) {
  std::size_t next = cells_.size();
  extend_unset(initial.size());
  for (; next < initial.size(); ++next) cells_[next] = {initial[next], State::Initial};
}

void Memory::extend_unset(std::size_t size) {
  if (size > cells_.size()) cells_.resize(size);
}

Memory::Cell* Memory::change(ComponentType type, std::uint64_t offset) {
  demand(offset + size_of(type) <= cells_.size(), "an access is out of bounds");
  for (std::size_t at = offset; at < offset + size_of(type); ++at)
    undo_.emplace_back(at, cells_[at]);
  return &cells_[offset];
}

void Memory::roll_back() {
  for (; !undo_.empty(); undo_.pop_back()) cells_[undo_.back().first] = undo_.back().second;
}

Acceptable Memory::value_of(const Cell* first, ComponentType type) const {
  oracle::Bits bits = 0;
  for (std::uint32_t i = 0; i < size_of(type); ++i) {
    const Cell& cell = first[i];
    demand(cell.state != State::Unset, "memory is read before it is written");
    const bool is_whole = cell.state == first->state && cell.type == type && cell.position == i;
    demand(is_whole || std::max(cell.state, first->state) < State::EitherZero,
           "bits that are open are read as another type");
    bits |= oracle::Bits{cell.byte} << (8 * i);
  }
  if (first->state == State::Open) return open_[first->open];
  return {bits, bits, first->state == State::EitherZero};
}

void Memory::put(Cell* first, ComponentType type, const Acceptable& value) {
  State state = value.only() ? State::Written : State::Open;
  if (value == Acceptable{.or_zero = true}) state = State::EitherZero;
  for (std::uint32_t i = 0; i < size_of(type); ++i) {
    Cell& cell = first[i];
    cell.byte = static_cast<std::uint8_t>(value.low >> (8 * i));
    cell.state = state;
    cell.type = type;
    cell.position = static_cast<std::uint8_t>(i);
    cell.open = static_cast<std::uint32_t>(open_.size());
    cell.reach = 0;
  }
  if (state == State::Open) open_.push_back(value);
}

Acceptable Memory::read(ComponentType type, std::uint64_t offset, Actor actor) {
  Cell* first = change(type, offset);
  for (Cell& cell : std::span(first, size_of(type))) {
    require_order(cell.writer, actor);
    require_order(cell.adder, actor);
    join(cell.reader, actor);
  }
  const Acceptable value = value_of(first, type);
  return value.only() ? loaded(type, value.low) : value;
}

void Memory::write(ComponentType type, std::uint64_t offset, const Acceptable& value, Actor actor) {
  Cell* first = change(type, offset);
  for (Cell& cell : std::span(first, size_of(type))) {
    for (const Actor& earlier : {cell.writer, cell.reader, cell.adder})
      require_order(earlier, actor);
    cell.writer = actor;
  }
  put(first, type, value);
}

void Memory::add(ComponentType type, std::uint64_t offset, const oracle::Number& value,
                 Actor actor) {
  actor.thread = Actor::kSeveral;
  Cell* first = change(type, offset);
  for (Cell& cell : std::span(first, size_of(type))) {
    require_order(cell.writer, actor);
    require_order(cell.reader, actor);
    demand(cell.adder.barriers == 0 || cell.type == type, "a byte is added to as two types");
    join(cell.adder, actor);
  }
  const oracle::Number before = number_of(type, value_of(first, type));
  const double reach =
      (first->reach != 0 ? first->reach : whole_magnitude(before)) + whole_magnitude(value);
  demand(reach <= std::min(exact_limit(type), 0x1p31), "an atomic sum may be inexact");
  put(first, type, computed(type, before + value));
  first->reach = static_cast<std::uint32_t>(reach);
}

std::optional<Acceptable> Memory::written(ComponentType type, std::uint64_t offset) const {
  if (offset + size_of(type) > cells_.size()) return std::nullopt;
  const Cell* first = &cells_[offset];
  for (std::uint32_t i = 0; i < size_of(type); ++i) {
    const Cell& cell = first[i];
    if (cell.state < State::Written || cell.state != first->state || cell.type != type ||
        cell.position != i) {
      return std::nullopt;
    }
  }
  return value_of(first, type);
}

std::optional<ComponentType> Memory::written_type(std::uint64_t offset) const {
  const Cell& cell = cells_[offset];
  return cell.state >= State::Written ? std::optional(cell.type) : std::nullopt;
}

Acceptable Memory::byte(std::uint64_t offset) const {
  const Cell& cell = cells_[offset];
  return cell.state <= State::Written ? Acceptable::exactly(cell.byte)
                                      : Acceptable::anything(ComponentType::U8);
}

}  // namespace tilecheck::random
