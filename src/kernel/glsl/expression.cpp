#include "kernel/glsl/expression.h"

#include <cmath>
#include <stdexcept>

#include "support/ids.h"
#include "support/overloaded.h"

namespace tilecheck::kernel::glsl {
namespace {

using enum ComponentType;

std::string literal(Source& source, const Type& type, double value) {
  if (std::holds_alternative<Bool>(type)) return value != 0 ? "true" : "false";
  const ComponentType component = scalar_of(type);
  const std::string name = source.scalar_type(component);
  if (component == U32) return fmt::format("{:.0f}u", value);
  if (!is_float(component)) {
    // GLSL has no literal for the least integer: its magnitude is one too many.
    if (value == -0x1p63) return "int64_t(1ul << 63)";
    return fmt::format("{}({:.0f}{})", name, value, is_unsigned(component) ? "ul" : "l");
  }
  if (!std::isfinite(value)) {
    return fmt::format(
        "{}(uintBitsToFloat({:#x}u))", name,
        (std::isnan(value) ? 0x7fc00000U : 0x7f800000U) | (std::signbit(value) ? 0x80000000U : 0U));
  }
  return fmt::format("{}({:#}{})", name, value, component == F64 ? "lf" : "");
}

std::string_view builtin_name(Builtin which) {
  switch (which) {
    case Builtin::GroupIndex: return "gl_LocalInvocationIndex";
    case Builtin::GroupId: return "gl_WorkGroupID.x";
    case Builtin::DispatchThreadId: return "gl_GlobalInvocationID.x";
    case Builtin::GroupWaveIndex: return "gl_SubgroupID";
    case Builtin::GroupWaveCount: return "gl_NumSubgroups";
    case Builtin::LaneIndex: return "gl_SubgroupInvocationID";
    case Builtin::LaneCount: return "gl_SubgroupSize";
  }
  throw std::logic_error("unknown built-in value");
}

// GLSL's % is undefined for negative operands, and absent for floats.
std::string remainder(ComponentType type, std::string_view a, std::string_view b) {
  if (is_unsigned(type)) return fmt::format("({} % {})", a, b);
  return fmt::format("({0} - {2}({0} / {1}) * {1})", a, b, is_float(type) ? "trunc" : "");
}

std::string operation(Source& source, const Type& type, const Operation& term,
                      std::string_view index) {
  const auto operand = [&](std::size_t i) { return text_of(source, term.operands[i], index); };
  const auto infix = [&](std::string_view symbol) {
    return fmt::format("({} {} {})", operand(0), symbol, operand(1));
  };
  // HLSL takes the count modulo the width.
  const auto shift = [&](std::string_view symbol) {
    return fmt::format("({} {} (uint({}) & {}u))", operand(0), symbol, operand(1),
                       8 * size_of(scalar_of(type)) - 1);
  };
  const bool logical = std::holds_alternative<Bool>(type);
  switch (term.op) {
    case Operator::Add: return infix("+");
    case Operator::Subtract: return infix("-");
    case Operator::Multiply: return infix("*");
    case Operator::Divide: return infix("/");
    case Operator::Remainder: return remainder(scalar_of(type), operand(0), operand(1));
    case Operator::And: return infix(logical ? "&&" : "&");
    case Operator::Or: return infix(logical ? "||" : "|");
    case Operator::Xor: return infix(logical ? "^^" : "^");
    case Operator::ShiftLeft: return shift("<<");
    case Operator::ShiftRight: return shift(">>");
    case Operator::Min: return fmt::format("min({}, {})", operand(0), operand(1));
    case Operator::Max: return fmt::format("max({}, {})", operand(0), operand(1));
    case Operator::Equal: return infix("==");
    case Operator::NotEqual: return infix("!=");
    case Operator::Less: return infix("<");
    case Operator::LessEqual: return infix("<=");
    case Operator::Select: return fmt::format("({} ? {} : {})", operand(0), operand(1), operand(2));
    case Operator::NativeCast:
      return fmt::format("{}({})", source.scalar_type(scalar_of(type)), operand(0));
    case Operator::Broadcast: return operand(0);
    case Operator::Element: return text_of(source, term.operands[0], operand(1));
  }
  throw std::logic_error("unknown operator");
}

}  // namespace

std::string text_of(Source& source, const Expr& expr, std::string_view index) {
  const Type& type = expr.type();
  return std::visit(
      Overloaded{
          [&](const Constant& constant) { return literal(source, type, constant.value); },
          [&](VariableId id) {
            const std::string& name = source.name_of(id);
            return std::holds_alternative<VectorType>(type) ? fmt::format("{}[{}]", name, index)
                                                            : name;
          },
          [&](ParameterId id) { return source.kernel().parameters[index_of(id)]; },
          [&](Builtin which) { return std::string(builtin_name(which)); },
          [&](const Operation& term) { return operation(source, type, term, index); },
      },
      expr.node().term);
}

std::string element_of(Source& source, const Expr& vector, std::string_view index) {
  const ComponentType component = std::get<VectorType>(vector.type()).component;
  if (is_native(component)) return text_of(source, vector, index);
  const std::uint32_t per_word = elements_per_scalar(component);
  return fmt::format("{}({} >> {} % {}u * {}u)", source.scalar_type(component),
                     text_of(source, vector, fmt::format("{} / {}u", index, per_word)), index,
                     per_word, 8 * size_of(component));
}

std::string across_wave(Source& source, std::string_view function, ComponentType type,
                        std::string_view value) {
  source.require("GL_KHR_shader_subgroup_arithmetic");
  source.require("GL_KHR_shader_subgroup_ballot");
  if (size_of(type) != 4 && type != F64) {
    source.require(fmt::format("GL_EXT_shader_subgroup_extended_types_{}{}",
                               is_float(type) ? "float" : "int", 8 * size_of(type)));
  }
  return fmt::format("{}({})", function, value);
}

ComponentType scalar_of(const Type& type) {
  const auto* vector = std::get_if<VectorType>(&type);
  if (vector == nullptr) return std::get<ComponentType>(type);
  return is_native(vector->component) ? vector->component : U32;
}

std::string declaration(Source& source, const Type& type, std::string_view name) {
  return std::visit(Overloaded{
                        [&](Bool) { return fmt::format("bool {}", name); },
                        [&](ComponentType scalar) {
                          return fmt::format("{} {}", source.scalar_type(scalar), name);
                        },
                        [&](const VectorType& vector) {
                          return fmt::format("{} {}[{}]", source.scalar_type(scalar_of(type)), name,
                                             vector.scalars());
                        },
                        [&](const MatrixType& matrix) {
                          return fmt::format("{} {}", source.matrix_type(matrix), name);
                        },
                    },
                    type);
}

void fill(Source& source, const Type& type, std::string_view name, std::string_view value) {
  if (const auto* vector = std::get_if<VectorType>(&type)) {
    source.for_each(vector->scalars(), fmt::format("{}[i_] = {}", name, value));
  } else {
    source.line("{} = {};", name, value);
  }
}

void declare(Source& source, VariableId variable, std::string_view value) {
  const auto& [name, type] = source.variable(variable);
  if (std::holds_alternative<VectorType>(type)) {
    source.line("{};", declaration(source, type, name));
    fill(source, type, name, value);
  } else {
    source.line("{} = {};", declaration(source, type, name), value);
  }
}

}  // namespace tilecheck::kernel::glsl
