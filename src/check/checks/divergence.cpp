// divergent-operation

#include <fmt/core.h>

#include "check/check.h"

namespace tilecheck::check {
namespace {

class Divergence final : public Check {
 public:
  using Check::Check;

  void begin_dispatch() override { first_in_partial_wave_ = nullptr; }

  bool watches(const Site& site) const override { return site.scope != MatrixScope::Thread; }

  void before(const Operation& operation) override {
    const bool in_wave = operation.site.scope == MatrixScope::Wave;
    if (in_wave && operation.wave().active() == cpu::LaneMask::below(context().wave_size)) return;
    const std::uint32_t needed = in_wave ? context().wave_size : context().program().group_size();
    std::uint32_t present = 0;
    for (const cpu::WaveView* wave : operation.waves) present += wave->active().count();
    if (present == needed) return;

    const cpu::WaveView& wave = operation.wave();
    // A partial wave has one cause, however many operations it runs.
    if (in_wave && wave.active() == wave.launched()) {
      if (first_in_partial_wave_ == nullptr) first_in_partial_wave_ = &operation.site;
      if (first_in_partial_wave_ != &operation.site) return;
    }
    context().report({Kind::DivergentOperation}, operation.site, wave, wave.active().first(), [&] {
      Finding finding = in_wave ? explain_wave(operation) : explain_group(operation, present);
      finding.values = {{"present", present}, {"needed", needed}};
      return finding;
    });
  }

 private:
  Finding explain_wave(const Operation& operation) const {
    const cpu::WaveView& wave = operation.wave();
    const std::uint32_t wave_size = context().wave_size;
    const cpu::LaneMask absent = wave.launched().without(wave.active());
    constexpr const char* kRule = "Every lane of a wave must take part in a Wave-scope operation.";
    if (absent.any()) {
      return {.text = fmt::format("only {} of the wave's {} lanes reach {}; lane {} does not",
                                  wave.active().count(), wave_size, operation.site.name,
                                  absent.first()),
              .rule = kRule,
              .fix =
                  "Move it out of the branch or loop, or make the condition the same for the "
                  "whole wave. No lane may have returned."};
    }
    return {.text = fmt::format("{} runs in a partial wave: a group of {} threads leaves it {} of "
                                "{} lanes",
                                operation.site.name, context().program().group_size(),
                                wave.active().count(), wave_size),
            .rule = kRule,
            .fix = "Make [numthreads] a multiple of the wave size, and fix that with [WaveSize]."};
  }

  Finding explain_group(const Operation& operation, std::uint32_t present) const {
    // The waves come in order, so the first gap is the first thread that is missing.
    Thread absent;
    for (const cpu::WaveView* wave : operation.waves) {
      if (wave->wave() != absent.wave) break;
      if (const cpu::LaneMask idle = wave->launched().without(wave->active()); idle.any()) {
        absent.lane = idle.first();
        break;
      }
      ++absent.wave;
    }
    const bool is_barrier = operation.site.op() == program::Op::Barrier;
    return {
        .text = fmt::format("only {} of the group's {} threads reach {}{}; lane {} of wave {} "
                            "does not",
                            present, context().program().group_size(), is_barrier ? "this " : "",
                            operation.site.name, absent.lane, absent.wave),
        .rule = fmt::format("Every thread of a group must reach the same {}.",
                            is_barrier ? "barrier" : "ThreadGroup-scope operation"),
        .fix =
            "Move it out of the branch or loop, or make the condition the same for the "
            "whole group. No thread may have returned."};
  }

  const Site* first_in_partial_wave_ = nullptr;
};

}  // namespace

std::unique_ptr<Check> divergence_check(Context& context) {
  return std::make_unique<Divergence>(context);
}

}  // namespace tilecheck::check
