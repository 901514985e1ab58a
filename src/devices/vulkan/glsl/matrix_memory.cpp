#include "devices/vulkan/glsl/matrix_memory.h"

#include <bit>

#include "devices/vulkan/glsl/convert.h"
#include "devices/vulkan/glsl/places.h"
#include "devices/vulkan/glsl/staged.h"
#include "devices/vulkan/glsl/types.h"
#include "program/group_shared_rules.h"

namespace tilecheck::vulkan::glsl {
namespace {

using enum ComponentType;

// One matrix and one place, whose memory and layout are known.
class Transfer {
 public:
  Transfer(Source& source, const MatrixType& type, std::string matrix, const Place& place)
      : source_(source), type_(type), matrix_(std::move(matrix)), place_(place) {}

  void load() const {
    if (!goes_by_element()) {
      return by_driver("coopMatLoad", [&] {
        source_.line("{} = {};", matrix_, zero(source_, {.matrix = type_}));
      });
    }
    const Staged staged(source_, type_, place_.layout);
    staged.for_each_element(1, [&] {
      source_.line("{} = {};", staged.element(),
                   converted(source_, place_.stored, type_.component,
                             place_.memory.load(place_.stored, line_start(), "at_")));
    });
    staged.load(matrix_);
  }

  void store() const {
    if (!goes_by_element()) return by_driver("coopMatStore", {});
    const Staged staged(source_, type_, place_.layout);
    staged.store(matrix_);
    const std::uint32_t width =
        std::max(size_of(place_.memory.unit_for(place_.stored)) / size_of(place_.stored), 1U);
    staged.for_each_element(width, [&] {
      source_.line("for (uint i_ = at_; i_ < min(at_ + {}u, {}u); ++i_) {};", width, line_length(),
                   place_.memory.store(place_.stored, line_start(), "i_", as_stored(staged, "i_")));
    });
  }

  void accumulate() const {
    const std::uint32_t width = place_.memory.atomic_width(place_.stored);
    if (line_length() % width != 0) {
      refuse("the driver adds F16 in pairs only, and {} has an odd side", describe(type_));
    }
    source_.emulate("matrix InterlockedAccumulate");
    if (source_.checks() && width == 2) {
      source_.line(
          "if (({} | {}) % 4u != 0u) {}", place_.offset, place_.stride,
          source_.trap({Trap::Kind::Inexpressible,
                        "the driver adds F16 in pairs only, and a matrix's start or stride "
                        "is no multiple of 4 bytes"}));
    }
    const Staged staged(source_, type_, place_.layout);
    source_.when(is_inside(source_, place_, type_.shape), [&] {
      staged.store(matrix_);
      staged.for_each_element(width, [&] {
        const std::string first = as_stored(staged, "at_");
        place_.memory.atomic_add(
            place_.stored, line_start(), "at_",
            width == 1 ? first
                       : fmt::format("f16vec2({}, {})", first, as_stored(staged, "at_ + 1u")));
      });
    });
  }

 private:
  std::uint32_t line_length() const { return lines_of(type_.shape, place_.layout).columns; }

  std::string line_start() const {
    return fmt::format("({} + line_ * {})", place_.offset, place_.stride);
  }

  std::string as_stored(const Staged& staged, std::string_view at) const {
    return converted(source_, type_.component, place_.stored, staged.element(at));
  }

  bool goes_by_element() const {
    const bool converts = place_.stored != type_.component;
    if (!converts && !source_.choices().any_alignment) return false;
    source_.emulate(converts ? "converting Load and Store" : "unaligned Load and Store");
    return true;
  }

  // coopMatLoad and coopMatStore count in the array's elements, whatever they are.
  void by_driver(std::string_view function, const Body& if_outside) const {
    const Memory::Array array = place_.memory.array(U32);
    const std::string offset = offset_in(array, place_.offset);
    const auto transfer = [&] {
      source_.line("{0}({1}, {2}, {3} / {5}u, {4} / {5}u, {6});", function, matrix_, array.name,
                   offset, place_.stride, array.element_bytes, matrix_layout_name(place_.layout));
    };
    if (!source_.checks()) return transfer();
    // VUID-RuntimeSpirv-OpCooperativeMatrixLoadKHR-08986
    const std::uint32_t alignment =
        std::clamp(std::bit_ceil(line_length() * size_of(place_.stored)), array.element_bytes,
                   kMatrixRowAlignment);
    source_.line("const bool is_aligned_ = ({} | {}) % {}u == 0u;", offset, place_.stride,
                 alignment);
    source_.when(both("is_aligned_", is_inside(source_, place_, type_.shape)), transfer, [&] {
      if (if_outside) if_outside();
      source_.line("if (!is_aligned_) {}", source_.trap({Trap::Kind::Misaligned}));
    });
  }

  Source& source_;
  MatrixType type_;
  std::string matrix_;
  const Place& place_;
};

std::string obstacle_to(MatrixLayout layout) {
  if (!is_optimal(layout)) return {};
  return fmt::format("Vulkan has no {} layout for a Wave or ThreadGroup matrix", spec_name(layout));
}

}  // namespace

void write_matrix_access(Source& source, Values& values, Buffers& buffers, Arrays& arrays,
                         const Instruction& instruction) {
  const Op op = instruction.op;
  const std::vector<ValueId>& operands = instruction.operands;
  const ValueId matrix = instruction.result.value_or(operands.back());
  const MatrixType& type = values.matrix(matrix);
  const std::string name = instruction.result ? values.declare(matrix) : values.text(matrix);

  const auto access = [&](Memory& memory, ComponentType stored, std::string offset,
                          std::string stride) {
    const auto in_each_layout = [&] {
      for_layout(source, values.text(operands[3]), values.origins().layouts(operands[3]),
                 obstacle_to, [&](MatrixLayout layout) {
                   const Place place{memory, offset, stride, layout, stored};
                   const Transfer transfer(source, type, name, place);
                   if (instruction.result) return transfer.load();
                   if (op == Op::MatrixStore || op == Op::SharedMatrixStore)
                     return transfer.store();
                   transfer.accumulate();
                 });
    };
    if (!source.checks()) return in_each_layout();
    source.block("", [&] {
      source.line("uint offset_ = {}, stride_ = {};", bare(offset), bare(stride));
      offset = "offset_";
      stride = "stride_";
      in_each_layout();
    });
  };

  const std::string offset = values.text(operands[1]);
  const std::string stride = values.text(operands[2]);
  const auto* shared = std::get_if<program::SharedMatrixAccess>(&instruction.attribute);
  if (shared == nullptr) {
    return buffers.for_view(operands[0], instruction.result ? Access::Read : Access::Write,
                            [&](Memory& view) { access(view, type.component, offset, stride); });
  }
  const auto [stored, unit] =
      shared_storage(source.program(), instruction, source.dispatch().shader->group_shared_rules);
  const std::string base = values.known(operands[0]) == 0U ? "" : values.text(operands[0]) + " + ";
  access(arrays.memory(shared->array), stored, fmt::format("({}{} * {}u)", base, offset, unit),
         fmt::format("({} * {}u)", stride, unit));
}

}  // namespace tilecheck::vulkan::glsl
