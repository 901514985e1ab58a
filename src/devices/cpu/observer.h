#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>

#include "devices/cpu/lane_mask.h"
#include "devices/cpu/linalg/addressing.h"
#include "job/job.h"

// How checks watch the CPU device. With an observer, groups run one after another on one thread.
namespace tilecheck::cpu {

// The bytes that one lane's operands name, whether or not they are in bounds.
struct Access {
  const job::Binding* binding = nullptr;  // Null for an array.
  std::optional<program::ArrayId> array;
  std::uint64_t offset = 0;  // From the start of the view or the array.
  Runs runs;
  Memory memory;               // The whole view or array; a local array has no data.
  std::optional<Place> place;  // Of a matrix, or of a vector that is accumulated.
};

// A wave at one instruction. Only the active lanes' values mean anything.
class WaveView {
 public:
  virtual ~WaveView() = default;

  virtual const program::Instruction& instruction() const = 0;
  virtual std::uint32_t wave() const = 0;  // In its group.
  virtual LaneMask active() const = 0;
  // The lanes that have a thread, which are fewer than the wave size in a partial wave.
  virtual LaneMask launched() const = 0;

  // Whether the active lanes agree on a number.
  virtual bool is_uniform(std::size_t operand) const = 0;
  // The bits of one scalar of a number.
  virtual std::uint64_t operand(std::size_t operand, std::uint32_t lane,
                                std::uint32_t scalar = 0) const = 0;
  virtual std::uint64_t result(std::uint32_t lane, std::uint32_t scalar = 0) const = 0;
  // Only after the instruction. Lanes that share one result must be given the same bits.
  virtual void replace_result(std::uint32_t lane, std::uint32_t scalar,
                              std::uint64_t bits) const = 0;
  // Every lane's result, in no stated order, for a quick scan. Idle lanes add arbitrary bits.
  virtual ByteSpan all_results() const = 0;
  // A Wave or ThreadGroup matrix as this wave has it, or a lane's Thread matrix.
  virtual Matrix matrix_operand(std::size_t operand, std::uint32_t lane) const = 0;
  virtual Matrix matrix_result(std::uint32_t lane) const = 0;
  // What Length() gives for the first operand.
  virtual std::uint32_t matrix_length(std::uint32_t lane) const = 0;

  // Of an instruction that reads or writes a buffer or an array. Offsets into an array of matrices
  // count matrices.
  virtual Access access(std::uint32_t lane) const = 0;
};

class Observer {
 public:
  virtual ~Observer() = default;

  virtual void begin_job(const job::Job& /*job*/) {}
  // `destination_bytes` reaches from the destination's offset to the end of its last element.
  virtual void convert_layout(const job::LayoutConversion& /*conversion*/,
                              std::uint64_t /*destination_bytes*/) {}
  virtual void begin_dispatch(const job::Dispatch& /*dispatch*/, std::uint32_t /*wave_size*/) {}
  virtual void end_dispatch() {}
  virtual void begin_group(const std::array<std::uint32_t, 3>& /*group*/) {}
  virtual void end_group() {}

  // Asked once a dispatch for each instruction. One that is not watched costs nothing.
  virtual bool watches_before(const program::Instruction& /*instruction*/) const { return false; }
  virtual bool watches_after(const program::Instruction& /*instruction*/) const { return false; }
  virtual void before(const WaveView& /*wave*/) {}
  // Operands are still there, except the matrix of a Set.
  virtual void after(const WaveView& /*wave*/) {}

  // Every wave that has not ended waits at a group barrier or a ThreadGroup operation, not always
  // the same one. They come in order, and next their operations are done and they all go on.
  virtual void rendezvous(std::span<const WaveView* const> /*waves*/) {}
};

}  // namespace tilecheck::cpu
