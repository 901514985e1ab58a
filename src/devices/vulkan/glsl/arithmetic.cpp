#include "devices/vulkan/glsl/arithmetic.h"

#include <fmt/ranges.h>

#include <array>
#include <optional>
#include <stdexcept>
#include <vector>

#include "devices/vulkan/glsl/convert.h"
#include "devices/vulkan/glsl/types.h"
#include "program/component.h"

namespace tilecheck::vulkan::glsl {
namespace {

using program::Sign;

// SPIR-V has what GLSL lacks: a minimum and maximum that prefer a number, and C's remainder.
constexpr std::string_view kNMin = R"(set = "GLSL.std.450", id = 79)";
constexpr std::string_view kNMax = R"(set = "GLSL.std.450", id = 80)";
constexpr std::string_view kFRem = "id = 140";

std::optional<std::string_view> infix_of(Op op, Scalar scalar) {
  const bool logical = scalar == Scalar::Bool;
  switch (op) {
    case Op::Add:
    case Op::FAdd: return "+";
    case Op::Sub:
    case Op::FSub: return "-";
    case Op::Mul:
    case Op::FMul: return "*";
    case Op::FDiv: return "/";
    case Op::And: return logical ? "&&" : "&";
    case Op::Or: return logical ? "||" : "|";
    case Op::Xor: return logical ? "^^" : "^";
    case Op::Eq:
    case Op::FEq: return "==";
    case Op::Ne:
    case Op::FNe: return "!=";
    case Op::ULt:
    case Op::FLt: return "<";
    case Op::ULe:
    case Op::FLe: return "<=";
    default: return std::nullopt;
  }
}

std::optional<std::string_view> built_in_of(Op op) {
  switch (op) {
    case Op::UMin: return "min";
    case Op::UMax: return "max";
    case Op::Fma: return "fma";
    case Op::FAbs: return "abs";
    case Op::Sqrt: return "sqrt";
    case Op::Rsqrt: return "inversesqrt";
    case Op::RoundEven: return "roundEven";
    case Op::Floor: return "floor";
    case Op::Ceil: return "ceil";
    case Op::RoundTowardZero: return "trunc";
    default: return std::nullopt;
  }
}

// These are computed in F32: GLSL has none for F64, and lets those for F16 be very coarse.
std::optional<std::string_view> transcendental_of(Op op) {
  switch (op) {
    case Op::Exp2: return "exp2";
    case Op::Log2: return "log2";
    case Op::Sin: return "sin";
    case Op::Cos: return "cos";
    case Op::Tan: return "tan";
    case Op::Asin: return "asin";
    case Op::Acos: return "acos";
    case Op::Atan: return "atan";
    case Op::Sinh: return "sinh";
    case Op::Cosh: return "cosh";
    case Op::Tanh: return "tanh";
    default: return std::nullopt;
  }
}

// The expression of one op, given those of its operands.
class Expression {
 public:
  Expression(Source& source, Op op, Scalar scalar, std::vector<std::string> operands,
             std::optional<std::uint64_t> known_last)
      : source_(source),
        op_(op),
        scalar_(scalar),
        operands_(std::move(operands)),
        known_last_(known_last),
        type_(type_name(source, {scalar})),
        bits_(8 * size_of(scalar)) {}

  std::string arithmetic() const {
    if (const auto symbol = infix_of(op_, scalar_))
      return infix(operands_[0], *symbol, operands_[1]);
    if (const auto function = built_in_of(op_)) return call(*function);
    if (const auto function = transcendental_of(op_)) {
      return scalar_ == Scalar::F32 ? call(*function) : through_f32(*function);
    }
    return is_float(scalar_) ? of_floats() : of_integers();
  }

  std::string conversion(Scalar to) const {
    const std::string& value = operands_[0];
    const std::string result = type_name(source_, {to});
    switch (op_) {
      case Op::FloatToUnsigned:
      case Op::FloatToSigned: return to_integer(to);
      case Op::FloatConvert:
        // A shader that keeps F32 subnormals computes in F64, so they must survive the way there.
        if (scalar_ != Scalar::F16 && to != Scalar::F16) {
          return converted(source_, held_as(scalar_), held_as(to), value);
        }
        return fmt::format("{}({})", result, bare(value));
      case Op::SignExtend:
      case Op::SignedToFloat:
        if (scalar_ == Scalar::Bool) return fmt::format("{}({} ? -1 : 0)", result, value);
        return fmt::format("{}({})", result, with_sign(value));
      default:
        if (to == scalar_) return value;
        if (to == Scalar::Bool) return fmt::format("((uint({}) & 1u) != 0u)", bare(value));
        return fmt::format("{}({})", result, bare(value));
    }
  }

 private:
  static std::string infix(std::string_view a, std::string_view symbol, std::string_view b) {
    return fmt::format("({} {} {})", a, symbol, b);
  }

  std::string call(std::string_view function) const {
    std::vector<std::string_view> arguments;
    arguments.reserve(operands_.size());
    for (const std::string& operand : operands_) arguments.push_back(bare(operand));
    return fmt::format("{}({})", function, fmt::join(arguments, ", "));
  }

  std::string function_name() const {
    return fmt::format("{}_{}_", name(op_), name(held_as(scalar_)));
  }

  // Defines a function of `a` and `b`, so that no operand is written twice.
  std::string by_function(std::string_view result) const {
    source_.define(fmt::format("{0} {1}({0} a{2}) {{ return {0}({3}); }}", type_, function_name(),
                               operands_.size() > 1 ? fmt::format(", {} b", type_) : "", result));
    return call(function_name());
  }

  // Vulkan bounds most of these by an absolute error, and may flush F32's subnormals. Either would
  // lose a tiny F16 result, or a subnormal that a program computes in F64 in order to keep it.
  std::string through_f32(std::string_view function) const {
    const bool is_wide = scalar_ == Scalar::F64;
    std::string_view tiny = is_wide ? "abs(a) < 1e-30lf ? a : " : "abs(a) < 0.015625hf ? a : ";
    if (op_ == Op::Log2) {
      tiny = is_wide ? "abs(a) < 1e-30lf ? log2(float(a * 4294967296.0lf)) - 32.0 : " : "";
    } else if (op_ == Op::Exp2) {
      tiny = is_wide ? "a < -100.0lf ? exp2(float(a + 32.0lf)) / 4294967296.0lf : " : "";
    } else if (op_ == Op::Cos || op_ == Op::Acos || op_ == Op::Cosh) {
      tiny = "";
    }
    return by_function(fmt::format("{}{}(float(a))", tiny, function));
  }

  std::string instruction(std::string_view id, std::string_view stem) const {
    std::string function = fmt::format("{}_{}_", stem, name(held_as(scalar_)));
    source_.define(
        fmt::format("spirv_instruction({0}) {1} {2}({1} a, {1} b);", id, type_, function));
    return function;
  }

  std::string with_sign(std::string_view value) const {
    return bit_cast(source_, held_as(scalar_), component_type(scalar_, Sign::Signed), value);
  }

  std::string constant(std::uint64_t bits) const { return literal(source_, scalar_, bits); }
  std::uint64_t all_ones() const { return ~std::uint64_t{0} >> (64 - bits_); }

  std::string shift_count() const {
    if (known_last_) return word(*known_last_ % bits_);
    return fmt::format("(uint({}) & {}u)", bare(operands_[1]), bits_ - 1);
  }

  // SPIR-V leaves a division by 0 undefined, and one of the least integer by -1.
  std::string division() const {
    const std::string ones = constant(all_ones());
    const std::string nought = constant(0);
    if (op_ == Op::UDiv || op_ == Op::URem) {
      const std::string_view symbol = op_ == Op::UDiv ? "/" : "%";
      if (known_last_.value_or(0) != 0) return infix(operands_[0], symbol, operands_[1]);
      return by_function(fmt::format("b == {} ? {} : a {} b", nought, ones, symbol));
    }
    const std::string quotient = fmt::format("(b == {} ? {} - a : {}({} / {}))", ones, nought,
                                             type_, with_sign("a"), with_sign("b"));
    return by_function(fmt::format("b == {} ? {} : {}", nought, ones,
                                   op_ == Op::SDiv ? quotient : "a - b * " + quotient));
  }

  // Vulkan counts and reverses the bits of 32-bit integers only.
  std::string of_bits() const {
    const bool is_wide = scalar_ == Scalar::I64;
    switch (op_) {
      case Op::CountBits:
        return by_function(is_wide ? "bitCount(uint(a)) + bitCount(uint(a >> 32))"
                                   : "bitCount(uint(a))");
      case Op::ReverseBits:
        return by_function(
            is_wide ? "uint64_t(bitfieldReverse(uint(a))) << 32 | bitfieldReverse(uint(a >> 32))"
                    : fmt::format("bitfieldReverse(uint(a)) >> {}", 32 - bits_));
      case Op::CountLeadingZeros:
        return by_function(
            is_wide ? "a >> 32 != 0ul ? 31 - findMSB(uint(a >> 32)) : 63 - findMSB(uint(a))"
                    : fmt::format("{} - findMSB(uint(a))", bits_ - 1));
      default:
        return by_function(
            fmt::format("a == {} ? {} : {}", constant(0), bits_,
                        is_wide ? "uint(a) != 0u ? findLSB(uint(a)) : 32 + findLSB(uint(a >> 32))"
                                : "findLSB(uint(a))"));
    }
  }

  std::string of_integers() const {
    const std::string& a = operands_.front();
    const std::string& b = operands_.back();
    switch (op_) {
      case Op::UDiv:
      case Op::SDiv:
      case Op::URem:
      case Op::SRem: return division();
      case Op::Shl: return infix(a, "<<", shift_count());
      case Op::LShr: return infix(a, ">>", shift_count());
      case Op::AShr: return type_ + infix(with_sign(a), ">>", shift_count());
      case Op::SMin:
      case Op::SMax:
        return fmt::format("{}({}({}, {}))", type_, op_ == Op::SMin ? "min" : "max", with_sign(a),
                           with_sign(b));
      case Op::SLt: return infix(with_sign(a), "<", with_sign(b));
      case Op::SLe: return infix(with_sign(a), "<=", with_sign(b));
      default: return of_bits();
    }
  }

  std::string of_floats() const {
    switch (op_) {
      case Op::FMin: return call(instruction(kNMin, "NMin"));
      case Op::FMax: return call(instruction(kNMax, "NMax"));
      case Op::FRem: return call(instruction(kFRem, "FRem"));
      case Op::Saturate:
        return by_function(fmt::format("a > {0}(0) ? min(a, {0}(1)) : {0}(0)", type_));
      case Op::Frac: {
        // The difference may round up to 1.
        const std::uint64_t one =
            bits_ == 16 ? 0x3c00 : (bits_ == 32 ? 0x3f800000 : 0x3ffULL << 52);
        return by_function(fmt::format("a - floor(a) >= {} ? {} : a - floor(a)", constant(one),
                                       constant(one - 1)));
      }
      default: throw std::logic_error("the op is not elementwise");
    }
  }

  std::string to_integer(Scalar to) const {
    const bool is_signed = op_ == Op::FloatToSigned;
    if (to == Scalar::Bool) {
      return infix(operands_[0], is_signed ? "<=" : ">=", type_ + (is_signed ? "(-1)" : "(1)"));
    }
    const ComponentType integer = component_type(to, is_signed ? Sign::Signed : Sign::Unsigned);
    return bit_cast(source_, integer, held_as(to),
                    truncated(source_, held_as(scalar_), integer, operands_[0]));
  }

  Source& source_;
  Op op_;
  Scalar scalar_;
  std::vector<std::string> operands_;
  std::optional<std::uint64_t> known_last_;
  std::string type_;
  std::uint32_t bits_;
};

// One element of the result, from the elements that hold its bits.
std::string recut(Source& source, Values& values, ValueId operand, Scalar to) {
  const Scalar from = values.type(operand).scalar;
  const ComponentType old_bits = unsigned_of_size(size_of(from));
  const ComponentType new_bits = unsigned_of_size(size_of(to));
  const std::string type = scalar_type(source, new_bits);
  const auto piece = [&](const std::string& index) {
    return bit_cast(source, held_as(from), old_bits, values.text(operand, index));
  };
  if (size_of(to) < size_of(from)) {
    const std::uint32_t ratio = size_of(from) / size_of(to);
    return bit_cast(
        source, new_bits, held_as(to),
        fmt::format("{}({} >> {} % {}u * {}u)", type,
                    piece(fmt::format("({} / {}u)", kEach, ratio)), kEach, ratio, 8 * size_of(to)));
  }
  const std::uint32_t ratio = size_of(to) / size_of(from);
  std::vector<std::string> pieces;
  pieces.reserve(ratio);
  for (std::uint32_t i = 0; i < ratio; ++i) {
    pieces.push_back(fmt::format("{}({}) << {}u", type,
                                 piece(fmt::format("({} * {}u + {}u)", kEach, ratio, i)),
                                 8 * size_of(from) * i));
  }
  return bit_cast(source, new_bits, held_as(to), fmt::format("({})", fmt::join(pieces, " | ")));
}

void write_bitcast(Source& source, Values& values, const Instruction& instruction) {
  const ValueId operand = instruction.operands[0];
  const Scalar from = values.type(operand).scalar;
  const Scalar to = values.type(*instruction.result).scalar;
  values.define(instruction,
                size_of(from) == size_of(to)
                    ? bit_cast(source, held_as(from), held_as(to), values.text(operand))
                    : recut(source, values, operand, to));
}

void write_select(Source& source, Values& values, const Instruction& instruction) {
  const std::string condition = values.text(instruction.operands[0]);
  const std::string if_true = values.text(instruction.operands[1]);
  const std::string if_false = values.text(instruction.operands[2]);
  const ValueId result = *instruction.result;
  if (!values.type(result).matrix) {
    return values.define(instruction, fmt::format("({} ? {} : {})", condition, if_true, if_false));
  }
  values.declare(result);
  source.when(
      condition, [&] { values.fill(result, if_true); }, [&] { values.fill(result, if_false); });
}

// The condition that the index is in range: empty if it always is, and none if it never is.
std::optional<std::string> has_element(Values& values, ValueId vector, ValueId index) {
  const std::uint32_t length = values.type(vector).length;
  const auto known = values.known(index);
  if (!known) return fmt::format("{} < {}u", values.text(index), length);
  return *known < length ? std::optional("") : std::nullopt;
}

void write_extract(Source& source, Values& values, const Instruction& instruction) {
  const ValueId vector = instruction.operands[0];
  const ValueId index = instruction.operands[1];
  const auto inside = has_element(values, vector, index);
  const std::string nothing = zero(source, values.type(*instruction.result));
  if (!inside) return values.evaluate(*instruction.result, nothing);
  const std::string element = values.text(vector, values.text(index));
  values.define(instruction, inside->empty()
                                 ? element
                                 : fmt::format("({} ? {} : {})", *inside, element, nothing));
}

void write_insert(Source& source, Values& values, const Instruction& instruction) {
  const std::vector<ValueId>& operands = instruction.operands;
  const ValueId result = *instruction.result;
  values.declare_copy(result, operands[0]);
  if (const auto inside = has_element(values, result, operands[1])) {
    source.when(*inside, [&] {
      source.line("{} = {};", values.text(result, values.text(operands[1])),
                  bare(values.text(operands[2])));
    });
  }
}

void write_compose(Source& source, Values& values, const Instruction& instruction) {
  const std::vector<ValueId>& parts = instruction.operands;
  const ValueId result = *instruction.result;
  const bool repeats = std::equal(parts.begin() + 1, parts.end(), parts.begin());
  if (repeats && (parts.size() == 1 || values.type(parts[0]).length == 1)) {
    return values.define(instruction, values.text(parts[0]));
  }
  values.declare(result);
  std::uint32_t next = 0;
  for (const ValueId part : parts) {
    const std::uint32_t length = values.type(part).length;
    const std::string index = length == 1 ? word(next) : fmt::format("{}u + i_", next);
    const std::string statement =
        fmt::format("{} = {}", values.text(result, index), bare(values.text(part)));
    length == 1 ? source.line("{};", statement) : source.for_each(length, statement);
    next += length;
  }
}

void write_shuffle(Source& source, Values& values, const Instruction& instruction) {
  const std::vector<ValueId>& operands = instruction.operands;
  const std::vector<std::uint32_t>& indices = instruction.get<program::Shuffle>().indices;
  const std::uint32_t split = values.type(operands[0]).length;
  const auto is_all = [&](std::uint32_t step) {
    return std::ranges::adjacent_find(indices, [&](std::uint32_t a, std::uint32_t b) {
             return b != a + step;
           }) == indices.end();
  };
  const auto picked = [&](std::uint32_t index) {
    return index < split ? values.text(operands[0], word(index))
                         : values.text(operands[1], word(index - split));
  };
  if (is_all(0)) return values.evaluate(*instruction.result, picked(indices[0]));
  if (is_all(1) && indices.front() == 0 && indices.back() < split) {
    return values.define(instruction, values.text(operands[0]));
  }
  const std::string& name = values.declare(*instruction.result);
  for (std::size_t i = 0; i < indices.size(); ++i) {
    source.line("{}[{}] = {};", name, i, bare(picked(indices[i])));
  }
}

// A program's F32 arithmetic flushes subnormals, and not every driver can be told to.
std::string flushed(Source& source, std::string_view value) {
  source.define(
      "float flush_(float a) {\n"
      "  return abs(a) < 1.17549435e-38 ? uintBitsToFloat(floatBitsToUint(a) & 0x80000000u) : "
      "a;\n}");
  return fmt::format("flush_({})", bare(value));
}

bool can_underflow(Op op) {
  using enum Op;
  return std::ranges::count(std::array{FAdd, FSub, FMul, FDiv, FRem, Fma, Exp2}, op) != 0;
}

std::string as_operand(Source& source, Values& values, Op op, ValueId operand) {
  std::string text = values.text(operand);
  const Scalar scalar = values.type(operand).scalar;
  const auto defining_op = [&](ValueId origin) {
    const Instruction* definition = values.origins().definition(origin);
    return definition != nullptr ? definition->op : Op::Bitcast;
  };
  if (op == Op::FloatConvert && scalar == Scalar::F16) {
    const auto narrows = [&](ValueId origin) { return defining_op(origin) == Op::FloatConvert; };
    return std::ranges::any_of(values.origins().of(operand), narrows) ? opaque(source, text) : text;
  }
  if (scalar != Scalar::F32 || kind(op) == program::OpKind::Conversion) return text;
  const auto is_flushed = [&](ValueId origin) {
    if (const auto bits = values.known(origin)) {
      return (*bits & 0x7f800000) != 0 || (*bits & 0x7fffff) == 0;
    }
    return kind(defining_op(origin)) == program::OpKind::Arithmetic;
  };
  return std::ranges::all_of(values.origins().of(operand), is_flushed) ? text
                                                                       : flushed(source, text);
}

}  // namespace

void write_elementwise(Source& source, Values& values, const Instruction& instruction) {
  const Op op = instruction.op;
  std::vector<std::string> operands;
  operands.reserve(instruction.operands.size());
  for (const ValueId operand : instruction.operands) {
    operands.push_back(as_operand(source, values, op, operand));
  }
  const Expression expression(source, op, values.type(instruction.operands[0]).scalar,
                              std::move(operands), values.known(instruction.operands.back()));
  const ValueId result = *instruction.result;
  if (kind(op) == program::OpKind::Conversion) {
    return values.define(instruction, expression.conversion(values.type(result).scalar));
  }
  std::string text = expression.arithmetic();
  if (values.type(result).scalar == Scalar::F32 && can_underflow(op)) text = flushed(source, text);
  // A program rounds after each of these, so the driver may not fuse or reorder them.
  if (op == Op::FAdd || op == Op::FSub || op == Op::FMul || op == Op::FDiv || op == Op::Fma) {
    return values.evaluate(result, text, "precise ");
  }
  values.define(instruction, text);
}

void write_rearrangement(Source& source, Values& values, const Instruction& instruction) {
  switch (instruction.op) {
    case Op::Bitcast: return write_bitcast(source, values, instruction);
    case Op::Select: return write_select(source, values, instruction);
    case Op::Extract: return write_extract(source, values, instruction);
    case Op::Insert: return write_insert(source, values, instruction);
    case Op::Compose: return write_compose(source, values, instruction);
    default: return write_shuffle(source, values, instruction);
  }
}

std::string apply(Source& source, Op op, Scalar scalar, std::string_view a, std::string_view b) {
  return Expression(source, op, scalar, {std::string(a), std::string(b)}, std::nullopt)
      .arithmetic();
}

}  // namespace tilecheck::vulkan::glsl
