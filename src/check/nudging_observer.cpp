#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <vector>

#include "check/nudge.h"
#include "check/variations.h"
#include "spec/limits.h"
#include "support/ids.h"

namespace tilecheck::check {
namespace {

using program::Combiner;
using program::Instruction;
using program::Op;
using program::Program;
using program::Scalar;

ComponentType component_of(Scalar scalar) {
  if (scalar == Scalar::F16) return ComponentType::F16;
  return scalar == Scalar::F32 ? ComponentType::F32 : ComponentType::F64;
}

// One scalar of one lane.
struct Step {
  ComponentType type = ComponentType::F32;
  double result = 0;
  std::array<double, 3> operands{};  // Those that are floats.

  double unit() const { return ulp(type, result); }
};

using ErrorOf = double (*)(const Step&);

double error_of_addition(ComponentType type, double a, double b, double sum) {
  return sum - a == b && sum - b == a ? 0 : ulp(type, sum);
}

// The most that a legal result can be from ours, or null for an op that never rounds. The basic
// operations get one unit, which covers truncation and fusing. The rest get the larger of what
// Vulkan and Direct3D allow.
ErrorOf error_of(Op op) {
  switch (op) {
    case Op::FAdd:
      return [](const Step& s) {
        return error_of_addition(s.type, s.operands[0], s.operands[1], s.result);
      };
    case Op::FSub:
      return [](const Step& s) {
        return error_of_addition(s.type, s.operands[0], -s.operands[1], s.result);
      };
    case Op::FMul:
      return [](const Step& s) {
        return std::fma(s.operands[0], s.operands[1], -s.result) == 0 ? 0 : s.unit();
      };
    case Op::Fma:
      return [](const Step& s) {
        const auto [a, b, c] = s.operands;
        const double product = to_double(s.type, to_bits(s.type, a * b));
        if (std::fma(a, b, -product) != 0) return ulp(s.type, product) + s.unit();
        return error_of_addition(s.type, product, c, s.result);
      };
    case Op::FloatConvert:
      return [](const Step& s) { return s.result == s.operands[0] ? 0 : s.unit(); };
    case Op::SignedToFloat:
    case Op::UnsignedToFloat: return [](const Step& s) { return s.unit() > 1 ? s.unit() : 0; };
    case Op::Frac:
      return [](const Step& s) {
        return error_of_addition(s.type, s.operands[0], -std::floor(s.operands[0]), s.result);
      };
    case Op::FDiv:
    case Op::Rsqrt: return [](const Step& s) { return s.result == 0 ? 0 : 3 * s.unit(); };
    case Op::Sqrt: return [](const Step& s) { return s.result == 0 ? 0 : 5 * s.unit(); };
    case Op::FRem: return [](const Step& s) { return ulp(s.type, s.operands[0]); };
    case Op::Exp2:
      return [](const Step& s) {
        return s.result == 0 ? 0 : (4 + 2 * std::abs(s.operands[0])) * s.unit();
      };
    case Op::Log2:
      return [](const Step& s) {
        return std::max(4 * s.unit(), s.type == ComponentType::F16 ? 0x1p-7 : 0x1p-21);
      };
    case Op::Sin:
    case Op::Cos:
    case Op::Tan:
    case Op::Asin:
    case Op::Acos:
    case Op::Atan:
    case Op::Sinh:
    case Op::Cosh:
    case Op::Tanh:
      return [](const Step& s) {
        return (s.type == ComponentType::F16 ? 0x1p-7 : 0.0008) * std::max(1.0, std::abs(s.result));
      };
    default: return nullptr;
  }
}

bool combines_lanes(const Instruction& instruction) {
  if (instruction.op != Op::WaveReduce && instruction.op != Op::WavePrefix) return false;
  const auto combiner = instruction.get<Combiner>();
  return combiner == Combiner::Add || combiner == Combiner::Mul;
}

bool may_round(const Program& program, const Instruction& instruction) {
  return (error_of(instruction.op) != nullptr || combines_lanes(instruction)) &&
         is_float(program.type_of(*instruction.result).scalar);
}

class NudgingObserver final : public cpu::Observer {
 public:
  explicit NudgingObserver(Nudge& nudge) : nudge_(nudge) {}

  void begin_dispatch(const job::Dispatch& dispatch, std::uint32_t /*wave_size*/,
                      const cpu::Choices& /*choices*/) override {
    program_ = &dispatch.shader->program;
  }

  bool watches_after(const Instruction& instruction) const override {
    return may_round(*program_, instruction);
  }

  void after(const cpu::WaveView& wave) override {
    const Instruction& instruction = wave.instruction();
    const program::Type& result = program_->type_of(*instruction.result);
    const ComponentType type = component_of(result.scalar);
    const ErrorOf own_error = error_of(instruction.op);
    for (std::uint32_t scalar = 0; scalar < result.length; ++scalar) {
      Terms terms;
      if (own_error == nullptr) {
        wave.active().for_each(
            [&](std::uint32_t lane) { terms.add(to_double(type, wave.operand(0, lane, scalar))); });
      }
      // All are read before any is replaced, since lanes may share one result.
      wave.active().for_each([&](std::uint32_t lane) {
        const std::uint64_t bits = wave.result(lane, scalar);
        const Step step = step_of(wave, type, lane, scalar);
        const double error =
            own_error != nullptr ? own_error(step) : error_of_lanes(instruction, step, terms);
        moved_[lane] = nudge_.moved(type, bits, error, index_of(*instruction.result));
      });
      wave.active().for_each(
          [&](std::uint32_t lane) { wave.replace_result(lane, scalar, moved_[lane]); });
    }
  }

 private:
  Step step_of(const cpu::WaveView& wave, ComponentType type, std::uint32_t lane,
               std::uint32_t scalar) const {
    Step step{type, to_double(type, wave.result(lane, scalar))};
    const std::vector<program::ValueId>& operands = wave.instruction().operands;
    for (std::size_t i = 0; i < operands.size(); ++i) {
      const Scalar given = program_->type_of(operands[i]).scalar;
      if (is_float(given))
        step.operands[i] = to_double(component_of(given), wave.operand(i, lane, scalar));
    }
    return step;
  }

  // A wave may combine its lanes in any order.
  double error_of_lanes(const Instruction& instruction, const Step& step,
                        const Terms& terms) const {
    if (instruction.get<Combiner>() == Combiner::Add) return nudge_.error_of_sum(step.type, terms);
    return 2 * step.unit() * std::min(terms.count, nudge_.setting().reach);
  }

  Nudge& nudge_;
  const Program* program_ = nullptr;
  std::array<std::uint64_t, kWaveSizes.back()> moved_{};
};

}  // namespace

std::unique_ptr<cpu::Observer> nudging_observer(Nudge& nudge, const job::Job& job) {
  for (const job::Shader* shader : shaders_of(job)) {
    for (const program::Block& block : shader->program.blocks) {
      for (const Instruction& instruction : block.instructions) {
        if (may_round(shader->program, instruction))
          return std::make_unique<NudgingObserver>(nudge);
      }
    }
  }
  return nullptr;
}

}  // namespace tilecheck::check
