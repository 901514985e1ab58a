// overflow. Only the first step out of range is reported: an operation that is given an infinity or
// a NaN is not at fault.

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "check/check.h"
#include "devices/cpu/numeric/convert.h"
#include "devices/cpu/numeric/scalars.h"

namespace tilecheck::check {
namespace {

using program::Op;

constexpr Signature kOverflow{Kind::Overflow, Severity::Warning};

constexpr bool is_finite_f16(std::uint64_t bits) {
  return (bits & 0x7c00) != 0x7c00;
}

std::uint64_t count_infinite_f16(ByteSpan bytes) {
  // Four at a time: the sum carries into the sign's place if the exponent is all ones.
  constexpr std::uint64_t kEach = 0x0001'0001'0001'0001;
  std::uint64_t count = 0;
  std::size_t at = 0;
  for (; at + 8 <= bytes.size(); at += 8) {
    const std::uint64_t exponents = read_unaligned<std::uint64_t>(&bytes[at]) & 0x7c00 * kEach;
    const std::uint64_t carries = (exponents + 0x0400 * kEach) & 0x8000 * kEach;
    if (carries != 0) count += std::popcount(carries);
  }
  for (; at + 2 <= bytes.size(); at += 2) {
    count += is_finite_f16(read_unaligned<std::uint16_t>(&bytes[at])) ? 0 : 1;
  }
  return count;
}

// An operand, and what its numbers are. A matrix knows that itself.
struct Input {
  std::size_t operand = 0;
  std::optional<ComponentType> type;
};

struct Narrowing {
  Input input;
  ComponentType to = ComponentType::E4M3FN;
};

std::optional<Narrowing> conversion_in(const Site& site) {
  const program::Instruction& instruction = *site.instruction;
  switch (site.op()) {
    case Op::Convert: {
      const auto [from, to] = instruction.get<program::Conversion>();
      return Narrowing{{0, from}, to};
    }
    case Op::MatVec: {
      const auto& types = instruction.get<program::MatVec>();
      if (types.input == types.interpretation) return std::nullopt;
      return Narrowing{{1, types.input}, types.interpretation};
    }
    case Op::MatrixFill:
      return Narrowing{{0, instruction.get<program::Interpretation>().type},
                       site.matrix->component};
    case Op::MatrixCast: return Narrowing{{0}, site.matrix->component};
    case Op::SharedMatrixAccumulate:
      return Narrowing{{4}, instruction.get<program::SharedMatrixAccess>().target};
    default: return std::nullopt;
  }
}

// The operands of an operation that adds or multiplies into F16. None for any other.
std::vector<Input> terms_of_f16_sum(const Site& site) {
  const program::Instruction& instruction = *site.instruction;
  const auto if_f16 = [](ComponentType type, std::vector<Input> inputs) {
    return type == ComponentType::F16 ? std::move(inputs) : std::vector<Input>();
  };
  std::vector<Input> all(instruction.operands.size());
  for (std::size_t i = 0; i < all.size(); ++i) all[i].operand = i;
  switch (site.op()) {
    case Op::MatrixMultiply:
    case Op::MatrixAccumulate: return if_f16(site.matrix->component, all);
    case Op::OuterProduct:
      all[0].type = all[1].type = instruction.get<program::Interpretation>().type;
      return if_f16(site.matrix->component, all);
    case Op::MatVec: {
      const auto& types = instruction.get<program::MatVec>();
      all[1].type = types.input;
      if (types.bias) all[2].type = types.bias;
      return if_f16(types.result, all);
    }
    case Op::MatrixAccumulateStore: return if_f16(site.matrix->component, {all.back()});
    case Op::SharedMatrixAccumulate:
      return if_f16(instruction.get<program::SharedMatrixAccess>().target, {all.back()});
    case Op::VectorAccumulate:
      all.back().type = instruction.get<program::VectorAccess>().type;
      return if_f16(*all.back().type, {all.back()});
    default: return {};
  }
}

class Overflow final : public Check {
 public:
  using Check::Check;

  bool watches(const Site& site) const override {
    const auto conversion = conversion_in(site);
    return (conversion && is_fp8(conversion->to)) || (site.space && watches_result(site));
  }

  bool watches_result(const Site& site) const override { return !terms_of_f16_sum(site).empty(); }

  void before(const Operation& operation) override {
    if (const auto conversion = conversion_in(operation.site);
        conversion && is_fp8(conversion->to)) {
      check_conversion(operation, *conversion);
    } else {
      infinite_before_ = infinite_in_memory(operation);
    }
  }

  void after(const Operation& operation) override {
    const Site& site = operation.site;
    const cpu::WaveView& wave = operation.wave();
    if (site.space && infinite_in_memory(operation) <= infinite_before_) return;
    if (site.op() == Op::MatVec && count_infinite_f16(wave.all_results()) == 0) return;
    std::optional<std::uint32_t> culprit;
    bool was_given_one = false;
    lanes_of(operation).for_each([&](std::uint32_t lane) {
      if (!site.space && (culprit || has_finite_result(site, wave, lane))) return;
      const bool is_sound = std::ranges::all_of(terms_of_f16_sum(site), [&](const Input& input) {
        return std::ranges::all_of(numbers(site, wave, lane, input),
                                   [](float value) { return std::isfinite(value); });
      });
      if (is_sound && !culprit) culprit = lane;
      was_given_one = was_given_one || !is_sound;
    });
    // In memory the lanes' addends meet.
    if (!culprit || (site.space && was_given_one)) return;
    context().report(kOverflow, site, wave, *culprit, [&] {
      return Finding{
          .text = fmt::format(
              "{} takes finite numbers, but its F16 result{} goes beyond 65504", site.name,
              site.space ? " in " + context().name_of(operation.accesses.front()) : ""),
          .values = {{"limit", 65504}},
          .rule = "Beyond F16's range a device gives an infinity, or the largest number.",
          .fix = "Scale the inputs down, or accumulate in F32."};
    });
  }

 private:
  // Those that have a value of their own.
  static cpu::LaneMask lanes_of(const Operation& operation) {
    const cpu::LaneMask active = operation.wave().active();
    if (operation.site.scope == MatrixScope::Thread) return active;
    cpu::LaneMask first;
    first.add(active.first());
    return first;
  }

  static std::uint64_t infinite_in_memory(const Operation& operation) {
    std::uint64_t count = 0;
    for (const LaneAccess& access : operation.accesses) {
      access.for_each_run([&](std::uint64_t begin, std::uint64_t end) {
        count += count_infinite_f16({access.memory.data + begin, end - begin});
      });
    }
    return count;
  }

  static bool has_finite_result(const Site& site, const cpu::WaveView& wave, std::uint32_t lane) {
    if (site.op() != Op::MatVec) {
      const cpu::Matrix result = wave.matrix_result(lane);
      return count_infinite_f16({result.data, cpu::bytes_of(result.type)}) == 0;
    }
    for (std::uint32_t i = 0; i < site.matrix->shape.rows; ++i) {
      if (!is_finite_f16(wave.result(lane, i))) return false;
    }
    return true;
  }

  // Valid until the next call.
  std::span<const float> numbers(const Site& site, const cpu::WaveView& wave, std::uint32_t lane,
                                 const Input& input) {
    cpu::Elements from;
    if (input.type) {
      const auto& type = context().program().type_of(site.instruction->operands[input.operand]);
      const std::uint32_t size = size_of(type.scalar);
      bytes_.resize(type.length * size + sizeof(std::uint64_t));
      for (std::uint32_t i = 0; i < type.length; ++i) {
        write_unaligned(&bytes_[i * size], wave.operand(input.operand, lane, i));
      }
      from = {*input.type, bytes_.data()};
      numbers_.resize(type.length * size / size_of(from.type));
    } else {
      const cpu::Matrix matrix = wave.matrix_operand(input.operand, lane);
      from = {matrix.type.component, matrix.data};
      numbers_.resize(matrix.type.shape.elements());
    }
    cpu::convert({ComponentType::F32, cpu::bytes_of(numbers_.data())}, from, numbers_.size(), {});
    return numbers_;
  }

  void check_conversion(const Operation& operation, const Narrowing& conversion) {
    const Site& site = operation.site;
    const std::uint32_t limit = conversion.to == ComponentType::E4M3FN ? 448 : 57344;
    bool reported = false;
    lanes_of(operation).for_each([&](std::uint32_t lane) {
      if (reported) return;
      const auto values = numbers(site, operation.wave(), lane, conversion.input);
      const auto large = std::ranges::find_if(values, [&](float value) {
        return std::abs(value) > static_cast<float>(limit) && std::isfinite(value);
      });
      if (large == values.end()) return;
      reported = true;
      context().report(kOverflow, site, operation.wave(), lane, [&] {
        const auto element = static_cast<std::uint64_t>(large - values.begin());
        return Finding{
            .text = fmt::format("{} converts {} (element {}) to {}, which ends at {}", site.name,
                                *large, element, spec_name(conversion.to), limit),
            .values = {{"element", element}, {"limit", limit}},
            .rule =
                "Beyond an FP8 type's range some devices saturate, some give a NaN or an "
                "infinity, and some keep the value.",
            .fix = fmt::format("Clamp to -{0} and {0} first, or scale the values down.", limit)};
      });
    });
  }

  std::uint64_t infinite_before_ = 0;
  Bytes bytes_;
  std::vector<float> numbers_;
};

}  // namespace

std::unique_ptr<Check> overflow_check(Context& context) {
  return std::make_unique<Overflow>(context);
}

}  // namespace tilecheck::check
