#pragma once

#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "oracle/acceptable.h"

namespace tilecheck::random {

// Who reaches memory, and when.
struct Actor {
  static constexpr std::uint16_t kSeveral = 0xffff;

  std::uint16_t group = 0;
  std::uint16_t thread = kSeveral;  // In its group. No one thread does a matrix's access.
  std::uint16_t barriers = 0;       // That the group has passed for this memory, plus one.
};

// A buffer or a group-shared array that a kernel may write. It throws CaseError for an access that
// is out of bounds, that reads what is unset or open, or that races with another. Only a barrier
// orders two accesses, unless one thread makes both.
class Memory {
 public:
  void extend(ByteSpan initial);
  void extend_unset(std::size_t size);
  std::size_t size() const { return cells_.size(); }

  oracle::Acceptable read(ComponentType type, std::uint64_t offset, Actor actor);
  void write(ComponentType type, std::uint64_t offset, const oracle::Acceptable& value,
             Actor actor);
  // Atomically. The total must be exact in every order.
  void add(ComponentType type, std::uint64_t offset, const oracle::Number& value, Actor actor);

  // What an element that the kernel wrote may hold, if one starts here and is still whole.
  std::optional<oracle::Acceptable> written(ComponentType type, std::uint64_t offset) const;
  // The type of the element that this byte was last written as.
  std::optional<ComponentType> written_type(std::uint64_t offset) const;
  // The same for one byte, whatever it is part of.
  oracle::Acceptable byte(std::uint64_t offset) const;

  void commit() { undo_.clear(); }
  void roll_back();

 private:
  // The last two are not known bit for bit.
  enum class State : std::uint8_t { Unset, Initial, Written, EitherZero, Open };

  struct Cell {
    std::uint8_t byte = 0;
    State state = State::Unset;
    ComponentType type = ComponentType::U8;
    std::uint8_t position = 0;  // In its element.
    std::uint32_t open = 0;     // Its place in open_.
    std::uint32_t reach = 0;    // The magnitudes that were added here since the last plain write.
    Actor writer;
    Actor reader;
    Actor adder;
  };

  Cell* change(ComponentType type, std::uint64_t offset);
  oracle::Acceptable value_of(const Cell* first, ComponentType type) const;
  void put(Cell* first, ComponentType type, const oracle::Acceptable& value);

  std::vector<Cell> cells_;
  std::vector<oracle::Acceptable> open_;
  std::vector<std::pair<std::size_t, Cell>> undo_;
};

}  // namespace tilecheck::random
