// non-uniform-operand

#include <fmt/core.h>

#include "check/check.h"

namespace tilecheck::check {
namespace {

// In the order of the operands. In group-shared memory the first is the array's start.
constexpr std::array<std::string_view, 4> kOperands = {"resource", "offset", "stride", "layout"};

class Uniformity final : public Check {
 public:
  using Check::Check;

  bool watches(const Site& site) const override {
    return site.matrix && site.scope != MatrixScope::Thread;
  }

  void before(const Operation& operation) override {
    const Site& site = operation.site;
    if (site.space) check_place(operation);
    if (site.op() == program::Op::MatrixFill) return;
    const std::size_t first = site.space ? site.address_operands() : 0;
    for (std::size_t operand = first; operand < site.instruction->operands.size(); ++operand) {
      check_matrix(operation, operand);
    }
  }

 private:
  // Lanes that chose different matrices each hold a part of theirs, and no whole one.
  void check_matrix(const Operation& operation, std::size_t operand) {
    const cpu::WaveView& first = operation.wave();
    if (operation.waves.size() == 1 && first.is_uniform(operand)) return;
    const std::uint32_t first_lane = first.active().first();
    const std::uint32_t usual = first.matrix_source(operand, first_lane);
    for (const cpu::WaveView* wave : operation.waves) {
      if (wave->is_uniform(operand) &&
          wave->matrix_source(operand, wave->active().first()) == usual) {
        continue;
      }
      cpu::LaneMask others;
      wave->active().for_each([&](std::uint32_t lane) {
        if (wave->matrix_source(operand, lane) != usual) others.add(lane);
      });
      const Site& site = operation.site;
      const std::string_view team = site.scope == MatrixScope::Wave ? "wave" : "group";
      context().report({Kind::NonUniformOperand}, site, *wave, others.first(), [&] {
        return Finding{
            .text = fmt::format("{} is given one matrix in lane {} of wave {}, but another in lane "
                                "{} of wave {}",
                                site.name, others.first(), wave->wave(), first_lane, first.wave()),
            .rule = fmt::format("A {}-scope matrix is one matrix for the whole {}, so all its "
                                "threads must pass the same one.",
                                spec_name(site.scope), team),
            .fix = fmt::format("Choose the matrix by an index or a condition that is the same for "
                               "the whole {}. To mix two, use Get and Set.",
                               team)};
      });
      return;
    }
  }

  void check_place(const Operation& operation) {
    const cpu::WaveView& first = operation.wave();
    for (std::size_t operand = 0; operand < kOperands.size(); ++operand) {
      if (operation.waves.size() == 1 && first.is_uniform(operand)) continue;
      const std::uint64_t usual = first.operand(operand, first.active().first());
      for (const cpu::WaveView* wave : operation.waves) {
        if (wave->is_uniform(operand) && wave->operand(operand, wave->active().first()) == usual) {
          continue;
        }
        cpu::LaneMask others;
        wave->active().for_each([&](std::uint32_t lane) {
          if (wave->operand(operand, lane) != usual) others.add(lane);
        });
        context().report({Kind::NonUniformOperand}, operation.site, *wave, others.first(),
                         [&] { return explain(operation, operand, *wave, others.first()); });
        return;
      }
    }
  }

  std::string value(const Site& site, std::size_t operand, const cpu::WaveView& wave,
                    std::uint32_t lane) const {
    const std::uint64_t bits = wave.operand(operand, lane);
    if (kOperands[operand] == "resource") {
      const std::string memory(context().name_of(LaneAccess(wave, lane)));
      return site.space == Space::Buffer ? memory : fmt::format("{} from byte {}", memory, bits);
    }
    if (kOperands[operand] == "layout" && !is_optimal(static_cast<MatrixLayout>(bits))) {
      return std::string(spec_name(static_cast<MatrixLayout>(bits)));
    }
    return std::to_string(bits);
  }

  Finding explain(const Operation& operation, std::size_t operand, const cpu::WaveView& wave,
                  std::uint32_t lane) const {
    const Site& site = operation.site;
    const cpu::WaveView& first = operation.wave();
    const std::uint32_t first_lane = first.active().first();
    const bool in_wave = site.scope == MatrixScope::Wave;
    return {.text = fmt::format("the {} of {} is {} in lane {} of wave {}, but {} in lane {} of "
                                "wave {}",
                                kOperands[operand], site.name, value(site, operand, wave, lane),
                                lane, wave.wave(), value(site, operand, first, first_lane),
                                first_lane, first.wave()),
            .values = {{std::string(kOperands[operand]), wave.operand(operand, lane)},
                       {"first", first.operand(operand, first_lane)}},
            .rule = fmt::format("A {}-scope matrix is one matrix for the whole {}, whose threads "
                                "must agree on where it is.",
                                spec_name(site.scope), in_wave ? "wave" : "group"),
            .fix = in_wave ? "Compute it from SV_GroupID and GetGroupWaveIndex(), not from the "
                             "thread's id."
                           : "Compute it from SV_GroupID, not from the thread's or the wave's id."};
  }
};

}  // namespace

std::unique_ptr<Check> uniformity_check(Context& context) {
  return std::make_unique<Uniformity>(context);
}

}  // namespace tilecheck::check
