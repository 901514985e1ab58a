#include "devices/cpu/engine/atomic_order.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <thread>
#include <vector>

#include "support/random.h"

namespace tilecheck::cpu {
namespace {

TEST(AtomicOrder, AtomicsAreMadeInTheOrderOfTheirGroups) {
  constexpr std::uint32_t kGroups = 300;
  constexpr std::uint32_t kAtomicsInGroup = 12;
  AtomicOrder order;
  std::atomic<std::uint32_t> next = 0;
  std::vector<std::uint32_t> made;
  const auto work = [&] {
    Turn turn(&order);
    Bytes operand(1 << 20);
    for (std::uint32_t group = 0; (group = next++) < kGroups;) {
      Random random(group);
      // A few are large enough to fill a thread's log, and then the room for finished ones.
      const std::size_t size = random.below(16) == 0 ? operand.size() >> random.below(2) : 4;
      turn.begin_batch(group);
      for (std::uint32_t i = 0; i < kAtomicsInGroup; ++i) {
        write_unaligned(operand.data(), group * kAtomicsInGroup + i);
        turn.make_in_turn(0, ByteSpan(operand).first(size), [list = &made](ByteSpan bytes) {
          list->push_back(read_unaligned<std::uint32_t>(bytes.data()));
        });
        if (random.below(64) != 0) continue;
        turn.take_if_logged(0);
        EXPECT_EQ(made.size(), group * kAtomicsInGroup + i + 1);
      }
      std::this_thread::yield();
      turn.end_batch(group + 1);
    }
  };
  std::vector<std::thread> threads(8);
  for (std::thread& thread : threads) thread = std::thread(work);
  for (std::thread& thread : threads) thread.join();
  EXPECT_EQ(made.size(), kGroups * kAtomicsInGroup);
  EXPECT_TRUE(std::ranges::is_sorted(made));
}

TEST(AtomicOrder, AnAtomicWhoseResultIsUnusedDoesNotWaitForEarlierGroups) {
  AtomicOrder order;
  std::vector<int> made;
  for (const int group : {2, 1, 0}) {
    EXPECT_TRUE(made.empty());
    Turn turn(&order);
    turn.begin_batch(group);
    turn.make_in_turn(0, {}, [list = &made, group](ByteSpan) { list->push_back(group); });
    turn.take_if_logged(1);
    turn.end_batch(group + 1);
  }
  EXPECT_EQ(made, (std::vector{0, 1, 2}));
}

}  // namespace
}  // namespace tilecheck::cpu
