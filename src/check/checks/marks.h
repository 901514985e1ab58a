#pragma once

#include <cstdint>
#include <vector>

#include "check/site.h"
#include "devices/cpu/lane_mask.h"

// Which bits of a value nothing has set, and where they come from.
namespace tilecheck::check {

struct Origin {
  enum class Kind : std::uint8_t {
    Unplaced,  // No operation has taken the bits yet.
    Operand,   // `detail` is the operand that was unset.
    Memory,    // `detail` is the offset in the array.
    Lane,      // `detail` is the lane that was read.
  };

  SiteId site{};
  Kind kind = Kind::Unplaced;
  std::uint32_t detail = 0;
};

// Of one scalar, or of one element of a matrix.
struct Mark {
  static constexpr std::uint64_t kAll = ~std::uint64_t{0};

  std::uint64_t bits = 0;
  Origin origin;

  explicit operator bool() const { return bits != 0; }
  // Every bit, if any is unset.
  Mark smeared() const { return {bits != 0 ? kAll : 0, origin}; }
  Mark operator|(const Mark& other) const {
    return {bits | other.bits, bits != 0 ? origin : other.origin};
  }
};

// Of one value in one wave. A lane has its scalars, or the elements of a matrix that it holds, in
// the order of their indices.
class Marks {
 public:
  // Those that have any unset bit.
  cpu::LaneMask lanes() const { return lanes_; }
  std::uint32_t length() const { return length_; }

  Mark at(std::uint32_t lane, std::size_t index = 0) const {
    return lanes_.has(lane) && index < length_ ? marks_[lane * length_ + index] : Mark{};
  }

  void clear(cpu::LaneMask lanes) { lanes_ = lanes_.without(lanes); }

  // Gives these lanes mark_of(lane, index). The length is the same at each call.
  template <typename MarkOf>
  void assign(cpu::LaneMask lanes, std::uint32_t length, const MarkOf& mark_of) {
    length_ = length;
    clear(lanes);
    lanes.for_each([&](std::uint32_t lane) {
      const std::size_t first = std::size_t{lane} * length;
      if (marks_.size() < first + length) marks_.resize(first + length);
      for (std::uint32_t i = 0; i < length; ++i) {
        marks_[first + i] = mark_of(lane, i);
        if (marks_[first + i]) lanes_.add(lane);
      }
    });
  }

  void copy(cpu::LaneMask lanes, const Marks& from) {
    clear(lanes);
    if (const cpu::LaneMask marked = lanes & from.lanes_; marked.any()) {
      assign(marked, from.length_,
             [&](std::uint32_t lane, std::uint32_t i) { return from.at(lane, i); });
    }
  }

 private:
  cpu::LaneMask lanes_;
  std::uint32_t length_ = 0;
  std::vector<Mark> marks_;
};

}  // namespace tilecheck::check
