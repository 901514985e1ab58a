#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "check/check.h"
#include "check/checks/marks.h"

// How unset bits pass from an operation's operands to its result. A result is set wherever no
// choice of those bits could change it, as far as that is cheap to see.
namespace tilecheck::check {

// One wave's operands at one site.
class MarkedOperands {
 public:
  MarkedOperands(const Site& site, const cpu::WaveView& wave) : site_(site), wave_(wave) {}

  void add(const Marks& marks) { marks_.push_back(&marks); }

  const cpu::WaveView& wave() const { return wave_; }
  const Marks& marks(std::size_t operand) const { return *marks_[operand]; }
  // Bits that no operation has taken before have their origin here.
  Mark at(std::size_t operand, std::uint32_t lane, std::size_t index = 0) const;
  // Unset if any of the lane's scalars is.
  Mark any(std::size_t operand, std::uint32_t lane) const;
  // Of a vector whose elements may be packed into words.
  Mark element(std::size_t operand, std::uint32_t lane, ComponentType type,
               std::uint32_t index) const;

 private:
  const Site& site_;
  const cpu::WaveView& wave_;
  std::vector<const Marks*> marks_;
};

// How many marks each lane has for a value of this type.
std::uint32_t marks_in_lane(const Context& context, const program::Type& type);

// For an operation that touches no memory, and that each thread or each wave does by itself.
void mark_result(const Context& context, const Site& site, const MarkedOperands& operands,
                 Marks& result);

// A matrix that spans threads is whole, and in row order, in these three.
using WholeMarks = std::vector<Mark>;
WholeMarks gather(const Context& context, const MatrixType& type,
                  std::span<const MarkedOperands> team, std::size_t operand);
void scatter(const Context& context, const MatrixType& type, const WholeMarks& whole,
             const cpu::WaveView& wave, Marks& marks);
// For Splat, Cast, Multiply and Accumulate.
WholeMarks mark_whole_result(const Context& context, const Site& site,
                             std::span<const MarkedOperands> team);

}  // namespace tilecheck::check
