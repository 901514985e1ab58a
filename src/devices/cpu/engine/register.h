#pragma once

#include <cstdint>
#include <cstring>
#include <utility>

#include "devices/cpu/engine/code.h"
#include "devices/cpu/lane_mask.h"
#include "support/bytes.h"

namespace tilecheck::cpu {

// A number, for each lane of a wave. One that all lanes share is held once, and is spread over the
// lanes only when something asks for them. Lanes are held element by element: all the lanes' first
// elements, then all their second ones.
class Register {
 public:
  // The storage starts as zeros.
  Register(RegisterShape shape, std::uint32_t lane_count, std::uint8_t* one, std::uint8_t* lanes)
      : one_(one), lanes_(lanes), shape_(shape), lane_count_(lane_count) {}

  const RegisterShape& shape() const { return shape_; }
  bool is_uniform() const { return form_ != Form::Lanes; }

  // Of a uniform value.
  const std::uint8_t* one() const { return one_; }
  const std::uint8_t* lanes() {
    if (form_ == Form::One) spread();
    return lanes_;
  }
  const std::uint8_t* element(std::uint32_t lane, std::uint32_t index = 0) const {
    if (is_uniform()) return one_ + std::size_t{index} * shape_.element_bytes;
    return lanes_ + (std::size_t{index} * lane_count_ + lane) * shape_.element_bytes;
  }
  std::uint32_t word(std::uint32_t lane) const {
    return read_unaligned<std::uint32_t>(is_uniform() ? one_ : lanes_ + 4 * lane);
  }
  std::uint64_t bits(std::uint32_t lane, std::uint32_t index = 0) const;
  // Copies one lane's elements to consecutive bytes.
  void read_lane(std::uint32_t lane, std::uint8_t* to) const;
  // Those of `among` whose Bool is true.
  LaneMask true_lanes(LaneMask among) const;
  // Those of `among` that have the same bits as `lane`.
  LaneMask lanes_like(std::uint32_t lane, LaneMask among) const;
  bool is_same_in(LaneMask lanes) const {
    if (is_uniform()) return true;
    // Lanes that differ mostly do so from the start.
    const std::uint32_t first = lanes.first();
    if (lanes.has(first + 1) && *element(first) != *element(first + 1)) return false;
    return lanes_like(first, lanes) == lanes;
  }

  // These two discard the old value.
  std::uint8_t* write_one() {
    form_ = Form::One;
    return one_;
  }
  std::uint8_t* write_lanes() {
    form_ = Form::Lanes;
    return lanes_;
  }
  void assign(const Register& from);
  // With a register of the same shape.
  void swap(Register& other) noexcept {
    std::swap(one_, other.one_);
    std::swap(lanes_, other.lanes_);
    std::swap(form_, other.form_);
  }
  // Changes only the lanes of the mask.
  void merge(Register& from, LaneMask mask);

 private:
  enum class Form : std::uint8_t { One, Lanes, Both };

  void spread();

  std::uint8_t* one_;
  std::uint8_t* lanes_;
  RegisterShape shape_;
  std::uint32_t lane_count_;
  Form form_ = Form::Both;
};

// Calls visit(a lane, the lanes that agree with it) once for each value that the mask's lanes have.
template <typename Visit>
void for_each_value(const Register& value, LaneMask mask, Visit visit) {
  if (value.is_uniform()) return visit(mask.first(), mask);
  while (mask.any()) {
    const LaneMask alike = value.lanes_like(mask.first(), mask);
    visit(mask.first(), alike);
    mask = mask.without(alike);
  }
}

}  // namespace tilecheck::cpu
