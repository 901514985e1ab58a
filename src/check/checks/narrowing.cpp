// overflow, of a value that is converted to a type which cannot hold it. An infinity or a NaN that
// is converted was made elsewhere.

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "check/check.h"
#include "check/checks/numbers.h"
#include "devices/cpu/numeric/convert.h"
#include "devices/cpu/numeric/scalars.h"
#include "program/component.h"
#include "program/group_shared_rules.h"

namespace tilecheck::check {
namespace {

using program::Op;

struct Narrowing {
  Input input;
  ComponentType to = ComponentType::E4M3FN;
  bool is_a_choice = false;  // Of the device.
};

// One between integers of one size only changes the sign, which shaders do on purpose.
bool can_overflow(ComponentType from, ComponentType to) {
  if (!is_float(from) && !is_float(to)) return size_of(to) < size_of(from);
  return range_of(to).most < range_of(from).most || range_of(to).least > range_of(from).least;
}

std::optional<Narrowing> of_vector(const Site& site) {
  const auto& types = site.instruction->get<program::MatVec>();
  const ComponentType matrix = site.matrix->component;
  const Input input{1, types.input};
  if (is_float(types.interpretation) && size_of(matrix) < size_of(types.interpretation)) {
    return Narrowing{input, matrix, is_float(matrix)};
  }
  return Narrowing{input, types.interpretation};
}

class NarrowingCheck final : public Check {
 public:
  using Check::Check;

  bool watches(const Site& site) const override {
    if (is_typed_store(site)) return true;
    const std::optional<Narrowing> narrowing = conversion_in(site);
    return narrowing && can_overflow(type_of(context(), site, narrowing->input), narrowing->to);
  }

  // A ThreadGroup matrix that threads have changed is whole only once the operation has run.
  bool watches_result(const Site& site) const override {
    return site.scope == MatrixScope::ThreadGroup && watches(site);
  }

  void before(const Operation& operation) override {
    if (operation.site.scope != MatrixScope::ThreadGroup) after(operation);
  }

  void after(const Operation& operation) override {
    const Site& site = operation.site;
    const std::optional<Narrowing> narrowing =
        is_typed_store(site) ? of_typed_store(operation) : conversion_in(site);
    if (!narrowing) return;
    const Range range = accepted_by(narrowing->to);
    if (!may_exceed(operation, *narrowing, range) || takes_unset_bits(context(), operation)) return;
    bool is_reported = false;
    lanes_of(operation).for_each([&](std::uint32_t lane) {
      if (is_reported) return;
      const auto values = numbers_of(context(), site, operation.wave(), lane, narrowing->input);
      const auto large = std::ranges::find_if(values, [&](double value) {
        return (value < range.least || value > range.most) && std::isfinite(value);
      });
      if (large == values.end()) return;
      is_reported = true;
      context().report({Kind::Overflow, Severity::Warning}, site, operation.wave(), lane,
                       [&] { return explain(site, *narrowing, *large, large - values.begin()); });
    });
  }

 private:
  static bool is_typed_store(const Site& site) {
    return site.op() == Op::BufferStore &&
           site.instruction->get<program::BufferAccess>().addressing == program::Addressing::Typed;
  }

  std::optional<Narrowing> of_typed_store(const Operation& operation) const {
    const auto scalar = context().program().type_of(operation.site.instruction->operands[3]).scalar;
    const ComponentType stored = operation.accesses.front().binding->view.format.component;
    if (!is_float(scalar) || !is_float(stored) || size_of(stored) >= size_of(scalar)) return {};
    return Narrowing{{3, component_type(scalar, program::Sign::Signed)}, stored};
  }

  std::optional<Narrowing> conversion_in(const Site& site) const {
    const program::Instruction& instruction = *site.instruction;
    switch (site.op()) {
      case Op::Convert: {
        const auto [from, to] = instruction.get<program::Conversion>();
        return Narrowing{{0, from}, to};
      }
      case Op::MatVec: return of_vector(site);
      case Op::MatrixFill:
        return Narrowing{{0, instruction.get<program::Interpretation>().type},
                         site.matrix->component};
      case Op::MatrixCast: return Narrowing{{0}, site.matrix->component};
      case Op::MatrixAccumulate: return Narrowing{{1}, site.matrix->component};
      case Op::SharedMatrixStore:
      case Op::SharedMatrixAccumulate: {
        const GroupSharedRules rules = context().dispatch->shader->group_shared_rules;
        return Narrowing{{4}, shared_storage(context().program(), instruction, rules).type};
      }
      default: return std::nullopt;
    }
  }

  // A value just past the end still rounds to it. Devices differ on that only for FP8.
  static Range accepted_by(ComponentType type) {
    const Range range = range_of(type);
    if (!is_float(type)) return {range.least - 0.5, range.most + 0.5};
    const double most = type == ComponentType::F16 ? std::nextafter(65520.0, 0.0) : range.most;
    return {-most, most};
  }

  // A quick look at all lanes together, the idle ones too.
  bool may_exceed(const Operation& operation, const Narrowing& narrowing, Range range) {
    const cpu::WaveView& wave = operation.wave();
    const Input& input = narrowing.input;
    const ComponentType from = type_of(context(), operation.site, input);
    ByteSpan bytes;
    if (input.type) {
      bytes = wave.all_operands(input.operand);
    } else {
      const cpu::Matrix matrix = wave.matrix_operand(input.operand, wave.active().first());
      bytes = {matrix.data, cpu::bytes_of(matrix.type)};
    }
    floats_.resize(bytes.size() / size_of(from));
    cpu::convert({ComponentType::F32, cpu::bytes_of(floats_.data())}, {from, bytes.data()},
                 floats_.size(), {});
    const auto least = static_cast<float>(range.least);
    const auto most = static_cast<float>(range.most);
    std::uint32_t outside = 0;
    for (const float value : floats_) outside |= (value <= least ? 1 : 0) | (value >= most ? 1 : 0);
    return outside != 0;
  }

  static Finding explain(const Site& site, const Narrowing& narrowing, double value,
                         std::uint64_t element) {
    const auto [least, most] = range_of(narrowing.to);
    const std::string_view type = spec_name(narrowing.to);
    const std::string what = fmt::format("{} (element {})", static_cast<float>(value), element);
    const double end = value < least ? least : most;
    Finding finding{
        .text =
            narrowing.is_a_choice
                ? fmt::format("{} is given {}, which does not fit the matrix's {}; that ends at {}",
                              site.name, what, type, end)
                : fmt::format("{} converts {} to {}, which ends at {}", site.name, what, type, end),
        .values = {{"element", element}},
        .rule = "Beyond a float type's range a device gives an infinity, or the largest number.",
        .fix = fmt::format("Clamp to {} and {} first, or scale the values down.", least, most)};
    if (most < 0x1p63) finding.values.emplace_back("limit", static_cast<std::uint64_t>(most));
    if (narrowing.is_a_choice) {
      finding.rule = "A device may round the vector to the matrix's type before it multiplies.";
    } else if (is_fp8(narrowing.to)) {
      finding.rule =
          "Beyond an FP8 type's range some devices saturate, some give a NaN or an infinity, and "
          "some keep the value.";
    } else if (!is_float(narrowing.to)) {
      finding.rule = "A value beyond an integer type's range becomes the nearest end of it.";
      finding.fix += " If it is meant to saturate, accept the finding.";
    }
    return finding;
  }

  std::vector<float> floats_;
};

}  // namespace

std::unique_ptr<Check> narrowing_check(Context& context) {
  return std::make_unique<NarrowingCheck>(context);
}

}  // namespace tilecheck::check
