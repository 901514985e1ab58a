#include "kernel/expression.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "kernel/rules.h"

namespace tilecheck::kernel {
namespace {

// For a binary format with `digits` significant bits, whose smallest step is 2^`least`.
bool is_exact_float(double value, int digits, int least, double largest) {
  if (value == 0) return true;
  const double steps = std::ldexp(value, -std::max(std::ilogb(value) - digits + 1, least));
  return std::abs(value) <= largest && steps == std::trunc(steps);
}

bool is_exact(ComponentType type, double value) {
  if (!std::isfinite(value)) return false;
  if (type == ComponentType::F16) return is_exact_float(value, 11, -24, 0x1.ffcp15);
  if (type == ComponentType::F32) return is_exact_float(value, 24, -149, 0x1.fffffep127);
  if (type == ComponentType::F64) return true;
  const double count = std::ldexp(1, static_cast<int>(8 * size_of(type)));
  const double least = is_unsigned(type) ? 0 : -count / 2;
  return value == std::trunc(value) && value >= least && value < least + count;
}

Expr operation(Operator op, const Type& type, std::vector<Expr> operands) {
  return Expr(Node{type, Operation{op, std::move(operands)}});
}

ComponentType require_native(const Expr& value) {
  const ComponentType component = component_of(value.type()).value_or(ComponentType::U8);
  require(is_native(component), "the operand must be a native scalar or vector");
  return component;
}

Expr arithmetic(Operator op, const Expr& a, const Expr& b) {
  require_native(a);
  require(a.type() == b.type(), "the operands of an operator have one type");
  return operation(op, a.type(), {a, b});
}

Expr integer_arithmetic(Operator op, const Expr& a, const Expr& b) {
  require(!is_float(require_native(a)), "the operator takes integers");
  return arithmetic(op, a, b);
}

Expr logic(Operator op, const Expr& a, const Expr& b) {
  if (a.type() == Type{Bool{}} && b.type() == a.type()) return operation(op, Bool{}, {a, b});
  return integer_arithmetic(op, a, b);
}

Expr comparison(Operator op, const Expr& a, const Expr& b) {
  require(require_scalar(a) == require_scalar(b), "the operands of a comparison have one type");
  return operation(op, Bool{}, {a, b});
}

}  // namespace

Expr::Expr(std::uint32_t value)
    : Expr(Node{ComponentType::U32, Constant{static_cast<double>(value)}}) {}

Expr::Expr(Node node) : node_(std::make_shared<const Node>(std::move(node))) {}

const Type& Expr::type() const {
  return node_->type;
}

Expr constant(ComponentType type, double value) {
  check_type(type);
  require(is_exact(type, value), "a constant is finite, and exact in its type");
  return Expr(Node{type, Constant{value}});
}

Expr builtin(Builtin which) {
  return Expr(Node{ComponentType::U32, which});
}

Expr operator+(const Expr& a, const Expr& b) {
  return arithmetic(Operator::Add, a, b);
}

Expr operator-(const Expr& a, const Expr& b) {
  return arithmetic(Operator::Subtract, a, b);
}

Expr operator*(const Expr& a, const Expr& b) {
  return arithmetic(Operator::Multiply, a, b);
}

Expr operator/(const Expr& a, const Expr& b) {
  return arithmetic(Operator::Divide, a, b);
}

Expr operator%(const Expr& a, const Expr& b) {
  return integer_arithmetic(Operator::Remainder, a, b);
}

Expr operator&(const Expr& a, const Expr& b) {
  return logic(Operator::And, a, b);
}

Expr operator|(const Expr& a, const Expr& b) {
  return logic(Operator::Or, a, b);
}

Expr operator^(const Expr& a, const Expr& b) {
  return integer_arithmetic(Operator::Xor, a, b);
}

Expr operator<<(const Expr& a, const Expr& b) {
  return integer_arithmetic(Operator::ShiftLeft, a, b);
}

Expr operator>>(const Expr& a, const Expr& b) {
  return integer_arithmetic(Operator::ShiftRight, a, b);
}

Expr minimum(const Expr& a, const Expr& b) {
  return arithmetic(Operator::Min, a, b);
}

Expr maximum(const Expr& a, const Expr& b) {
  return arithmetic(Operator::Max, a, b);
}

Expr equal(const Expr& a, const Expr& b) {
  return comparison(Operator::Equal, a, b);
}

Expr not_equal(const Expr& a, const Expr& b) {
  return comparison(Operator::NotEqual, a, b);
}

Expr less(const Expr& a, const Expr& b) {
  return comparison(Operator::Less, a, b);
}

Expr less_equal(const Expr& a, const Expr& b) {
  return comparison(Operator::LessEqual, a, b);
}

Expr select(const Expr& condition, const Expr& if_true, const Expr& if_false) {
  require(condition.type() == Type{Bool{}}, "a condition is a Bool");
  require(if_true.type() == if_false.type() && !std::holds_alternative<MatrixType>(if_true.type()),
          "a selection is between scalars or vectors of one type");
  return operation(Operator::Select, if_true.type(), {condition, if_true, if_false});
}

Expr native_cast(ComponentType to, const Expr& value) {
  check_type(to);
  if (require_native(value) == to) return value;
  const auto* vector = std::get_if<VectorType>(&value.type());
  const Type type = vector != nullptr ? Type{VectorType{to, vector->length}} : Type{to};
  return operation(Operator::NativeCast, type, {value});
}

Expr broadcast(const Expr& scalar, std::uint32_t length) {
  const VectorType type{require_scalar(scalar), length};
  check_type(type);
  return operation(Operator::Broadcast, type, {scalar});
}

Expr element(const Expr& vector, const Expr& index) {
  const VectorType type = require_native_vector(vector);
  require(require_scalar(index) == ComponentType::U32, "an index is a U32");
  require(constant_value(index).value_or(0) < type.length, "the index is past the vector's end");
  return operation(Operator::Element, type.component, {vector, index});
}

Expr with_operands(const Expr& whole, const std::vector<Expr>& operands) {
  using enum Operator;
  const Operator op = std::get<Operation>(whole.node().term).op;
  const Expr& first = operands.at(0);
  switch (op) {
    case Remainder:
    case Xor:
    case ShiftLeft:
    case ShiftRight: return integer_arithmetic(op, first, operands.at(1));
    case And:
    case Or: return logic(op, first, operands.at(1));
    case Equal:
    case NotEqual:
    case Less:
    case LessEqual: return comparison(op, first, operands.at(1));
    case Select: return select(first, operands.at(1), operands.at(2));
    case NativeCast: return native_cast(*component_of(whole.type()), first);
    case Broadcast: return broadcast(first, require_vector(whole).length);
    case Element: return element(first, operands.at(1));
    default: return arithmetic(op, first, operands.at(1));
  }
}

}  // namespace tilecheck::kernel
