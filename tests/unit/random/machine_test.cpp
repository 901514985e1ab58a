// The model must refuse what is undefined, or the generator and the shrinker would blame a device.
#include <gmock/gmock.h>

#include "kernel/builder.h"
#include "random/specimen.h"

namespace tilecheck::random {
namespace {

using kernel::Builder;
using kernel::Builtin;
using kernel::Expr;
using testing::HasSubstr;

constexpr MatrixType kTile{ComponentType::I32, {4, 4}, MatrixUse::Accumulator, MatrixScope::Wave};

// Why two waves of four may not run it. Empty if they may.
std::string complaint(const std::function<void(Builder&, const kernel::Place&)>& body) try {
  Builder shader(4, 8);
  body(shader, {shader.writable_buffer("memory"), builtin(Builtin::GroupWaveIndex) * 128, 16});
  test_job_of({shader.finish(), 1, {}, {{Bytes(256, 1)}}}, {.is_foreign = true});
  return "";
} catch (const std::logic_error& error) {
  return error.what();
}

TEST(Machine, NeedsABarrierOfTheRightKind) {
  const auto with = [](std::optional<kernel::BarrierMemory> barrier) {
    return complaint([&](Builder& shader, const kernel::Place& place) {
      const Expr tile = shader.load_matrix("tile", kTile, place);
      if (barrier) shader.barrier(*barrier);
      shader.store_matrix(tile, place);
    });
  };
  EXPECT_THAT(with(std::nullopt), HasSubstr("no barrier"));
  EXPECT_THAT(with(kernel::BarrierMemory::GroupShared), HasSubstr("no barrier"));
  EXPECT_EQ(with(kernel::BarrierMemory::Buffers), "");
}

TEST(Machine, RefusesWhatIsLeftToTheDevice) {
  EXPECT_THAT(complaint([](Builder& shader, const kernel::Place& place) {
                shader.when(less(builtin(Builtin::LaneIndex), 2),
                            [&] { shader.load_matrix("tile", kTile, place); });
              }),
              HasSubstr("only some threads"));
  EXPECT_THAT(complaint([](Builder& shader, kernel::Place place) {
                place.offset = 256;
                shader.load_matrix("tile", kTile, place);
              }),
              HasSubstr("out of bounds"));
  EXPECT_THAT(complaint([](Builder& shader, const kernel::Place& place) {
                const Expr most = kernel::constant(kTile.component, 0x7fffffff);
                shader.interlocked_accumulate(shader.splat("tile", kTile, most), place);
              }),
              HasSubstr("inexact"));
  EXPECT_THAT(complaint([](Builder& shader, const kernel::Place& place) {
                const Expr tile = shader.splat("tile", kTile, kernel::constant(kTile.component, 0));
                const Expr lane = native_cast(kTile.component, builtin(Builtin::LaneIndex));
                shader.loop("i", 0, shader.length("count", tile), 1,
                            [&](const Expr& i) { shader.set(tile, i, lane); });
                shader.store_matrix(tile, place);
              }),
              HasSubstr("which thread holds what"));
}

}  // namespace
}  // namespace tilecheck::random
