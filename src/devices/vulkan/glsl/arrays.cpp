#include "devices/vulkan/glsl/arrays.h"

#include "devices/vulkan/glsl/types.h"

namespace tilecheck::vulkan::glsl {
namespace {

using enum ComponentType;
using program::ArraySpace;

Scalar scalar_of(ComponentType unit) {
  switch (unit) {
    case U8: return Scalar::I8;
    case U16: return Scalar::I16;
    case U64: return Scalar::I64;
    case F16: return Scalar::F16;
    case F32: return Scalar::F32;
    case F64: return Scalar::F64;
    default: return Scalar::I32;
  }
}

class Variable final : public Memory {
 public:
  Variable(Source& shader, const program::Array& declared, ComponentType unit, bool is_added_to)
      : Memory(shader, shader.new_name(declared.name)), declared_(declared), unit_(unit) {
    const std::uint32_t units = std::max(declared.size / size_of(unit), 1U);
    const std::string scalar = scalar_type(shader, unit);
    if (declared.space != ArraySpace::GroupShared) {
      shader.require("GL_EXT_null_initializer");
      shader.define(fmt::format(
          "{} {}[{}] = {};", scalar, name(), units,
          declared.initial.empty() ? "{}" : literals(shader, scalar_of(unit), declared.initial)));
      return;
    }
    // coopMatLoad takes vectors of 2 or 4, and counts the stride in them.
    const std::uint32_t width = declared.element.length;
    if ((width == 2 || width == 4) && width * size_of(unit) <= kMatrixRowAlignment) width_ = width;
    if (is_added_to && atomic_width(unit) == 2) width_ = 2;
    shader.define(
        fmt::format("shared {} {}[{}];",
                    width_ == 1 ? scalar : fmt::format("{}vec{}", tilecheck::name(unit), width_),
                    name(), divide_up(units, width_)));
  }

  std::string bytes() override { return word(declared_.size); }
  Array array(ComponentType /*wish*/) override { return {name(), width_ * size_of(unit_)}; }
  ComponentType unit_for(ComponentType /*type*/) const override { return unit_; }

 private:
  bool is_group_shared() const override { return declared_.space == ArraySpace::GroupShared; }

  std::string place(ComponentType /*unit*/, std::string_view index) override {
    if (width_ == 1) return fmt::format("{}[{}]", name(), bare(index));
    return fmt::format("{0}[{1} / {2}u][{1} % {2}u]", name(), index, width_);
  }

  std::string pair_of_f16(std::string_view index) override {
    return fmt::format("{}[{}]", name(), bare(index));
  }

  const program::Array& declared_;
  ComponentType unit_;
  std::uint32_t width_ = 1;
};

void check_shared_size(const program::Program& program, const Target& target) {
  std::uint64_t bytes = 0;
  for (const program::Array& array : program.arrays) {
    if (array.space == ArraySpace::GroupShared) bytes += round_up(array.size, kMatrixRowAlignment);
  }
  const bool has_group_matrix =
      std::ranges::any_of(program.values, [](const program::Value& value) {
        return value.type.matrix && value.type.matrix->scope == MatrixScope::ThreadGroup;
      });
  const std::uint32_t limit =
      target.shared_bytes - (has_group_matrix ? target.shared_bytes_for_group_matrices : 0);
  if (bytes > limit) {
    refuse("the shader has {} bytes of group-shared memory, and the driver leaves it {}", bytes,
           limit);
  }
}

}  // namespace

Arrays::Arrays(Source& source, Values& values) : source_(source), values_(values) {
  const program::Program& program = source.program();
  check_shared_size(program, source.target());
  for (const program::Array& array : program.arrays)
    forms_.push_back({held_as(array.element.scalar)});
  for (const program::Block& block : program.blocks) {
    for (const Instruction& instruction : block.instructions) fit_form_to(instruction);
  }
}

// The unit is no larger than any access, because threads that store to one unit would race.
void Arrays::fit_form_to(const Instruction& access) {
  if (const auto* shared = std::get_if<program::SharedMatrixAccess>(&access.attribute)) {
    Form& form = forms_[index_of(shared->array)];
    form.is_added_to |= access.op == Op::SharedMatrixAccumulate;
    // glslang takes an array of 64-bit integers for a 64-bit index, which needs an extension.
    if (form.unit == U64 && size_of(shared->target) < 8) form.unit = U32;
  }
  if (kind(access.op) != program::OpKind::ArrayAccess) return;
  ComponentType& unit = forms_[index_of(access.get<program::ArrayAccess>().array)].unit;
  const ComponentType type =
      held_as(values_.type(access.result.value_or(access.operands.back())).scalar);
  if (type != unit) unit = unsigned_of_size(std::min(size_of(type), size_of(unit)));
}

Memory& Arrays::memory(program::ArrayId id) {
  std::unique_ptr<Memory>& declared = declared_[id];
  if (!declared) {
    const Form& form = forms_[index_of(id)];
    declared = std::make_unique<Variable>(source_, source_.program().arrays[index_of(id)],
                                          form.unit, form.is_added_to);
  }
  return *declared;
}

void Arrays::access_matrices(const Instruction& instruction, program::ArrayId id) {
  const program::Array& array = source_.program().arrays[index_of(id)];
  std::string& name = of_matrices_[id];
  if (name.empty()) {
    name = source_.new_name(array.name);
    source_.define(fmt::format("{} {}[{}];", type_name(source_, array.element), name, array.size));
  }
  const ValueId index = instruction.operands[0];
  if (instruction.result) values_.evaluate(*instruction.result, zero(source_, array.element));
  const auto known = values_.known(index);
  if (known && *known >= array.size) return;
  const std::string element = fmt::format("{}[{}]", name, bare(values_.text(index)));
  source_.when(known ? "" : fmt::format("{} < {}u", values_.text(index), array.size), [&] {
    if (instruction.result) return values_.fill(*instruction.result, element);
    source_.line("{} = {};", element, values_.text(instruction.operands[1]));
  });
}

void Arrays::write(const Instruction& instruction) {
  const program::ArrayId id = instruction.get<program::ArrayAccess>().array;
  const program::Array& array = source_.program().arrays[index_of(id)];
  if (array.element.matrix) return access_matrices(instruction, id);
  const ValueId offset = instruction.operands[0];
  // glslang refuses a constant index that is too large, even where no thread gets to it.
  if (instruction.op == Op::ArrayAtomic &&
      values_.known(offset).value_or(0) + size_of(values_.type(*instruction.result).scalar) >
          array.size) {
    return values_.evaluate(*instruction.result, zero(source_, values_.type(*instruction.result)));
  }
  memory(id).access(values_, instruction, values_.text(offset));
}

}  // namespace tilecheck::vulkan::glsl
