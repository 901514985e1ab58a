#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <map>
#include <mutex>
#include <type_traits>
#include <vector>

#include "support/bytes.h"

// Atomics on buffers take effect in the order of their groups' numbers, as if one thread ran the
// groups one after another. So the bytes do not depend on the number of threads.
//
// A thread runs a batch of consecutive groups. It has the turn once all earlier groups have ended,
// and only the thread with the turn makes atomics, which therefore need no lock. The others go on:
// they log each atomic whose result is unused, and wait for the turn only to see a result.
namespace tilecheck::cpu {

// Atomics that are yet to be made, each with a copy of its operand.
class AtomicLog {
 public:
  // `make` is later called with the operand's bytes.
  template <typename Make>
  void add(ByteSpan operand, const Make& make) {
    static_assert(std::is_trivially_copyable_v<Make> && alignof(Make) <= kAlignment);
    const auto call = [](const std::uint8_t* entry, std::size_t size) {
      (*reinterpret_cast<const Make*>(entry))(ByteSpan(entry + sizeof(Make), size));
    };
    entries_.push_back({call, bytes_.size(), operand.size()});
    const auto* const captures = reinterpret_cast<const std::uint8_t*>(&make);
    bytes_.insert(bytes_.end(), captures, captures + sizeof(Make));
    bytes_.insert(bytes_.end(), operand.begin(), operand.end());
    bytes_.resize(round_up(bytes_.size(), kAlignment));
  }

  std::size_t bytes() const { return bytes_.size(); }
  // Makes them in order, and empties the log.
  void replay();

 private:
  static constexpr std::size_t kAlignment = 8;

  struct Entry {
    void (*call)(const std::uint8_t* entry, std::size_t operand_bytes);
    std::size_t start;
    std::size_t operand_bytes;
  };

  std::vector<Entry> entries_;
  Bytes bytes_;
};

// What the threads of a dispatch share.
class AtomicOrder {
 public:
  // Thrown at a thread that waits for a turn which will never come.
  struct Abandoned {};

  bool has_reached(std::uint64_t group) const { return turn_ == group; }
  void wait_for(std::uint64_t group);
  // The groups from `first` to before `end` have ended. Gives an empty log in return for theirs,
  // and may wait, so that the logs stay within a limit.
  AtomicLog finish(std::uint64_t first, std::uint64_t end, AtomicLog log);
  void abandon();

 private:
  struct Finished {
    std::uint64_t end = 0;
    AtomicLog log;
  };

  std::mutex mutex_;
  std::condition_variable changed_;
  std::atomic<std::uint64_t> turn_ = 0;         // The first group whose atomics are not all made.
  std::map<std::uint64_t, Finished> finished_;  // By their first group.
  std::size_t finished_bytes_ = 0;
  std::vector<AtomicLog> spare_;
  bool abandoned_ = false;
};

// One thread's part in that order. Without an AtomicOrder it always has the turn.
class Turn {
 public:
  explicit Turn(AtomicOrder* order) : order_(order) {}

  void begin_batch(std::uint64_t first_group);
  void end_batch(std::uint64_t end_group);

  bool is_held() const { return is_held_; }
  // Waits for the turn, and makes the logged atomics. The rest of the batch then keeps it.
  void take();
  // Before a plain access, which must come after this thread's own atomics.
  void take_if_logged(std::size_t buffer) {
    if ((logged_buffers_ & bit_of(buffer)) != 0) take();
  }

  // Calls make(operand), now or in its turn. It must not refer to anything but the dispatch.
  template <typename Make>
  void make_in_turn(std::size_t buffer, ByteSpan operand, const Make& make) {
    if (!is_held_ && (order_->has_reached(first_group_) || log_.bytes() > kLargestLog)) take();
    if (is_held_) return make(operand);
    log_.add(operand, make);
    logged_buffers_ |= bit_of(buffer);
  }

  // Whether shorter batches would keep the threads busier, to judge by the one that ended last.
  bool wants_shorter_batches() const { return wants_shorter_batches_; }

 private:
  static constexpr std::size_t kLargestLog = 8 << 20;

  // Two buffers may share a bit, which only costs time.
  static std::uint64_t bit_of(std::size_t buffer) { return std::uint64_t{1} << buffer % 64; }

  AtomicOrder* order_;
  std::uint64_t first_group_ = 0;
  bool is_held_ = true;
  AtomicLog log_;
  std::uint64_t logged_buffers_ = 0;
  std::chrono::steady_clock::time_point began_;
  bool wants_shorter_batches_ = false;
};

}  // namespace tilecheck::cpu
