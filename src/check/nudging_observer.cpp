#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <optional>
#include <vector>

#include "check/nudge.h"
#include "check/texel_errors.h"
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

bool reads_texels(Op op) {
  return op == Op::TextureLoad || op == Op::TextureSample || op == Op::TextureGather;
}

// The value is the last operand.
bool writes_floats(const Program& program, const Instruction& instruction) {
  return (instruction.op == Op::TextureStore || instruction.op == Op::StoreOutput) &&
         is_float(program.type_of(instruction.operands.back()).scalar);
}

bool may_round(const Program& program, const Instruction& instruction) {
  if (writes_floats(program, instruction)) return true;
  return (error_of(instruction.op) != nullptr || combines_lanes(instruction) ||
          reads_texels(instruction.op) || instruction.op == Op::LoadInput) &&
         is_float(program.type_of(*instruction.result).scalar);
}

class NudgingObserver final : public cpu::Observer {
 public:
  explicit NudgingObserver(Nudge& nudge) : nudge_(nudge) {}

  void begin_dispatch(const job::Dispatch& dispatch, std::uint32_t /*wave_size*/,
                      const cpu::Choices& /*choices*/) override {
    program_ = &dispatch.shader->program;
    draw_ = dispatch.draw;
  }

  bool watches_before(const Instruction& instruction) const override {
    return writes_floats(*program_, instruction);
  }

  // The value is moved for the write alone.
  void before(const cpu::WaveView& wave) override {
    const program::ValueId value = wave.instruction().operands.back();
    const std::size_t operand = wave.instruction().operands.size() - 1;
    written_.clear();
    wave.active().for_each([&](std::uint32_t lane) {
      const TexelTraits* format = format_of(wave, lane);
      for (std::uint32_t i = 0; format != nullptr && i < program_->type_of(value).length; ++i) {
        const std::uint64_t bits = wave.operand(operand, lane, i);
        const double error = error_of_writing(*format, i, to_double(ComponentType::F32, bits));
        written_.push_back(
            {lane, i, bits, nudge_.moved(ComponentType::F32, bits, error, index_of(value))});
      }
    });
    for (const Moved& one : written_)
      wave.replace_operand(operand, one.lane, one.scalar, one.moved);
  }

  bool watches_after(const Instruction& instruction) const override {
    return may_round(*program_, instruction);
  }

  void after(const cpu::WaveView& wave) override {
    const Instruction& instruction = wave.instruction();
    if (!instruction.result) {
      for (const Moved& one : written_) {
        wave.replace_operand(instruction.operands.size() - 1, one.lane, one.scalar, one.bits);
      }
      return;
    }
    if (reads_texels(instruction.op) || instruction.op == Op::LoadInput) return after_reading(wave);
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
  struct Moved {
    std::uint32_t lane = 0;
    std::uint32_t scalar = 0;
    std::uint64_t bits = 0;
    std::uint64_t moved = 0;
  };

  // Of the texels or the elements that the instruction reads or writes. Null if there are none.
  const TexelTraits* format_of(const cpu::WaveView& wave, std::uint32_t lane) const {
    const auto* id = std::get_if<program::ElementId>(&wave.instruction().attribute);
    if (id == nullptr) return &traits(wave.access(lane).binding->view.texture->texture.format);
    if (wave.instruction().op == Op::LoadInput) {
      const auto* elements = std::get_if<job::Elements>(&draw_->inputs[index_of(*id)]);
      return elements != nullptr ? &traits(elements->format) : nullptr;
    }
    const auto* target = std::get_if<job::RenderTarget>(&draw_->outputs[index_of(*id)]);
    return target != nullptr ? &traits(target->format) : nullptr;
  }

  // A rasteriser makes it from the values at the corners, in three or so roundings.
  double error_of_ramp(const Instruction& instruction, std::uint32_t column) const {
    const job::Input& input = draw_->inputs[index_of(instruction.get<program::ElementId>())];
    const auto* ramp = std::get_if<job::Ramp>(&input);
    if (ramp == nullptr) return 0;
    const double span = std::abs(double{ramp->per_column[column]}) * draw_->rectangle.width +
                        std::abs(double{ramp->per_row[column]}) * draw_->rectangle.height;
    return span == 0 ? 0 : 4 * ulp(ComponentType::F32, std::abs(ramp->corner[column]) + span);
  }

  void after_reading(const cpu::WaveView& wave) {
    const Instruction& instruction = wave.instruction();
    std::vector<Moved> results;
    wave.active().for_each([&](std::uint32_t lane) {
      const TexelTraits* format = format_of(wave, lane);
      std::array<float, 4> of_filter{};
      if (instruction.op == Op::TextureSample) of_filter = wave.filter_error(lane);
      for (std::uint32_t i = 0; i < program_->type_of(*instruction.result).length; ++i) {
        const std::uint64_t bits = wave.result(lane, i);
        const std::uint32_t channel = instruction.op == Op::TextureGather
                                          ? instruction.get<program::TextureAccess>().channel
                                          : i;
        const double error =
            format == nullptr ? error_of_ramp(instruction, i)
                              : of_filter[i] + error_of_reading(*format, channel,
                                                                to_double(ComponentType::F32, bits),
                                                                of_filter[i] > 0);
        results.push_back(
            {lane, i, bits,
             nudge_.moved(ComponentType::F32, bits, error, index_of(*instruction.result))});
      }
    });
    for (const Moved& one : results) wave.replace_result(one.lane, one.scalar, one.moved);
  }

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
  std::optional<job::Draw> draw_;
  std::vector<Moved> written_;
  std::array<std::uint64_t, kWaveSizes.back()> moved_{};
};

}  // namespace

std::unique_ptr<cpu::Observer> nudging_observer(Nudge& nudge) {
  return std::make_unique<NudgingObserver>(nudge);
}

bool needs_nudging_observer(const job::Job& job) {
  for (const job::Shader* shader : shaders_of(job)) {
    for (const program::Block& block : shader->program.blocks) {
      for (const Instruction& instruction : block.instructions) {
        if (may_round(shader->program, instruction)) return true;
      }
    }
  }
  return false;
}

}  // namespace tilecheck::check
