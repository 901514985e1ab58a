#include "dxil/llvm/values.h"

#include <fmt/core.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/GetElementPtrTypeIterator.h>
#include <llvm/IR/GlobalVariable.h>
#include <llvm/IR/Operator.h>
#include <llvm/Support/raw_ostream.h>

#include <algorithm>
#include <cstring>

#include "program/verify.h"
#include "spec/limits.h"
#include "support/error.h"

namespace tilecheck::dxil {
namespace {

using program::ArraySpace;
using Kind = Operand::Kind;

constexpr unsigned kGroupSharedAddressSpace = 3;
constexpr std::size_t kMaxMembers = 1024;  // Of a struct or an array that is a value.

[[noreturn]] void refuse_type(const llvm::Type& type) {
  std::string text = "the type ";
  llvm::raw_string_ostream stream(text);
  type.print(stream, /*IsForDebug=*/false, /*NoDetails=*/true);
  refuse(text);
}

void check_array_size(std::uint64_t size) {
  if (size <= program::kMaxArrayBytes) return;
  throw InputError(fmt::format("the shader's arrays take more than the limit of {} bytes",
                               program::kMaxArrayBytes));
}

// Of a struct or an array.
std::uint64_t member_count(const llvm::Type& type) {
  return type.isArrayTy() ? type.getArrayNumElements() : type.getStructNumElements();
}

const llvm::Type& member_type(const llvm::Type& type, std::uint64_t index) {
  return *type.getContainedType(type.isArrayTy() ? 0 : static_cast<unsigned>(index));
}

// LLVM's reader and verifier both accept an aggregate whose members are of other types.
void check_members(const llvm::Constant& constant) {
  if (!llvm::isa<llvm::ConstantAggregate>(constant)) return;
  const llvm::Type& type = *constant.getType();
  const unsigned count = constant.getNumOperands();
  bool fits = type.isStructTy()  ? count == type.getStructNumElements()
              : type.isArrayTy() ? count == type.getArrayNumElements()
                                 : true;
  for (unsigned i = 0; fits && i < count; ++i) {
    fits = constant.getOperand(i)->getType() == type.getContainedType(type.isStructTy() ? i : 0);
  }
  if (!fits) throw InputError("a constant's members do not match its type");
}

Scalar scalar_of(const llvm::Type& type) {
  if (type.isHalfTy()) return Scalar::F16;
  if (type.isFloatTy()) return Scalar::F32;
  if (type.isDoubleTy()) return Scalar::F64;
  switch (type.isIntegerTy() ? type.getIntegerBitWidth() : 0) {
    case 1: return Scalar::Bool;
    case 8: return Scalar::I8;
    case 16: return Scalar::I16;
    case 32: return Scalar::I32;
    case 64: return Scalar::I64;
    default: refuse_type(type);
  }
}

ArraySpace space_of(const llvm::GlobalVariable& global) {
  if (global.getAddressSpace() == kGroupSharedAddressSpace) return ArraySpace::GroupShared;
  if (!global.hasInitializer()) refuse("the external variable " + source_name(global.getName()));
  return global.isConstant() ? ArraySpace::Constant : ArraySpace::Local;
}

}  // namespace

std::string source_name(std::string_view symbol) {
  constexpr std::string_view kMangled = "\01?";
  if (!symbol.starts_with(kMangled)) return std::string(symbol);
  symbol.remove_prefix(kMangled.size());
  return std::string(symbol.substr(0, symbol.find('@')));
}

Kind ValueTable::kind_of(const llvm::Type& type) const {
  if (type.isPointerTy()) return Kind::Pointer;
  const auto* structure = llvm::dyn_cast<llvm::StructType>(&type);
  if (structure == nullptr) return type.isArrayTy() ? Kind::Struct : Kind::Number;
  if (matrices_.contains(&type)) return Kind::Matrix;
  return structure->hasName() && structure->getName() == "dx.types.Handle" ? Kind::Handle
                                                                           : Kind::Struct;
}

Type ValueTable::type_of(const llvm::Type& type) const {
  const Kind kind = kind_of(type);
  if (kind == Kind::Matrix) return {.matrix = matrices_.at(&type)};
  if (kind == Kind::Handle || kind == Kind::Pointer) return kWord;
  const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(&type);
  if (vector == nullptr) return {scalar_of(type)};
  if (vector->getNumElements() > kMaxVectorLength) refuse_type(type);
  return {scalar_of(*vector->getElementType()), vector->getNumElements()};
}

std::vector<Type> ValueTable::types_of(const llvm::Type& type) const {
  if (type.isVoidTy()) return {};
  if (kind_of(type) != Kind::Struct) return {type_of(type)};
  std::vector<Type> members;
  for (std::uint64_t i = 0; i < member_count(type); ++i) {
    const llvm::Type& member = member_type(type, i);
    if (member.isPointerTy()) refuse_type(type);
    const std::vector<Type> inner = types_of(member);
    members.insert(members.end(), inner.begin(), inner.end());
    if (inner.empty() || members.size() > kMaxMembers) refuse_type(type);
  }
  return members;
}

ValueTable::Span ValueTable::member_of(const llvm::Type& aggregate,
                                       std::span<const unsigned> indices) const {
  const llvm::Type* type = &aggregate;
  Span span{0, types_of(aggregate).size()};
  for (const unsigned index : indices) {
    if (kind_of(*type) != Kind::Struct) refuse("looking inside a matrix or a handle");
    for (unsigned i = 0; i < index; ++i) span.first += types_of(member_type(*type, i)).size();
    type = &member_type(*type, index);
    span.count = types_of(*type).size();
  }
  return span;
}

std::vector<ValueTable::Place> ValueTable::places_of(const llvm::Type& type) {
  const Layout& layout = layout_of(type);
  if (kind_of(type) != Kind::Struct) return {{layout.element}};
  std::vector<Place> places;
  places.reserve(types_of(type).size());
  for (std::uint64_t i = 0; i < member_count(type); ++i) {
    const llvm::Type& member = member_type(type, i);
    const std::uint64_t start =
        type.isArrayTy() ? i * layout_of(member).size : layout.member_offsets[i];
    for (const auto& [inner, offset] : places_of(member)) places.push_back({inner, start + offset});
  }
  return places;
}

void ValueTable::define(const llvm::Value& value, Operand operand) {
  operands_[&value] = std::move(operand);
}

const Operand& ValueTable::operand(const llvm::Value& value) {
  if (!has(value)) {
    const auto* constant = llvm::dyn_cast<llvm::Constant>(&value);
    if (constant == nullptr) refuse("a value from outside the entry point");
    define(value, translate_constant(*constant));
  }
  return operands_.at(&value);
}

ValueId ValueTable::single(const llvm::Value& value) {
  const Operand& translated = operand(value);
  if (translated.kind == Kind::Struct) refuse_type(*value.getType());
  return translated.values.at(0);
}

Operand ValueTable::zeros(const llvm::Type& type) {
  if (type.isPointerTy()) refuse("a pointer to nothing");
  Operand operand{kind_of(type)};
  for (const Type& member : types_of(type)) operand.values.push_back(out_.splat(member, 0));
  return operand;
}

Operand ValueTable::unset(const llvm::Type& type) {
  Operand operand = zeros(type);
  if (operand.kind == Kind::Handle) return operand;
  for (ValueId& member : operand.values) member = out_.unset(out_.type_of(member));
  return operand;
}

Operand ValueTable::translate_constant(const llvm::Constant& constant) {
  const llvm::Type& type = *constant.getType();
  if (const auto* global = llvm::dyn_cast<llvm::GlobalVariable>(&constant)) {
    const ArraySpace space = space_of(*global);
    return allocate(source_name(global->getName()), space, *global->getValueType(),
                    space == ArraySpace::GroupShared ? nullptr : global->getInitializer());
  }
  if (const auto* gep = llvm::dyn_cast<llvm::GEPOperator>(&constant)) return element_pointer(*gep);
  if (const auto* cast = llvm::dyn_cast<llvm::AddrSpaceCastOperator>(&constant)) {
    return operand(*cast->getPointerOperand());
  }
  if (llvm::isa<llvm::UndefValue>(constant)) return unset(type);
  if (constant.isNullValue()) return zeros(type);
  if (kind_of(type) == Kind::Struct) {
    check_members(constant);
    Operand members{Kind::Struct};
    members.values.reserve(types_of(type).size());
    for (unsigned i = 0; i < member_count(type); ++i) {
      const llvm::Constant* member = constant.getAggregateElement(i);
      if (member == nullptr) refuse("a constant expression");
      const Values& inner = operand(*member).values;
      members.values.insert(members.values.end(), inner.begin(), inner.end());
    }
    return members;
  }
  if (kind_of(type) != Kind::Number) refuse_type(type);
  const Type number = type_of(type);
  Bytes bytes(layout_of(type).size);
  write_constant(constant, bytes.data());
  std::vector<bool> gaps;
  if (llvm::isa<llvm::ConstantVector>(constant) && constant.containsUndefOrPoisonElement()) {
    for (const llvm::Use& element : constant.operands()) {
      gaps.push_back(llvm::isa<llvm::UndefValue>(element));
    }
    gaps.resize(number.length);
  }
  return {Kind::Number, {out_.partly_unset(number, std::move(bytes), std::move(gaps))}};
}

void ValueTable::write_constant(const llvm::Constant& constant, std::uint8_t* to) {
  if (llvm::isa<llvm::UndefValue>(constant) || constant.isNullValue()) return;
  const llvm::Type& type = *constant.getType();
  const Layout& layout = layout_of(type);
  const auto* integer = llvm::dyn_cast<llvm::ConstantInt>(&constant);
  const auto* real = llvm::dyn_cast<llvm::ConstantFP>(&constant);
  if ((integer != nullptr || real != nullptr) && !type.isVectorTy()) {
    const std::uint64_t bits =
        (real != nullptr ? real->getValue().bitcastToAPInt() : integer->getValue()).getZExtValue();
    std::memcpy(to, &bits, layout.size);
  } else if (const auto* data = llvm::dyn_cast<llvm::ConstantDataSequential>(&constant)) {
    std::memcpy(to, data->getRawDataValues().data(), layout.size);
  } else if (llvm::isa<llvm::ConstantAggregate>(constant) && !layout.element.matrix &&
             kind_of(type) != Kind::Handle) {
    check_members(constant);
    for (unsigned i = 0; i < constant.getNumOperands(); ++i) {
      const llvm::Constant& member = *constant.getAggregateElement(i);
      write_constant(member, to + (type.isStructTy() ? layout.member_offsets[i]
                                                     : i * layout_of(*member.getType()).size));
    }
  } else {
    refuse("a constant expression");
  }
}

const ValueTable::Layout& ValueTable::layout_of(const llvm::Type& type) {
  if (const auto found = layouts_.find(&type); found != layouts_.end()) return found->second;
  Layout layout;
  if (type.isArrayTy()) {
    layout = layout_of(*type.getArrayElementType());
    check_array_size(type.getArrayNumElements());
    layout.size *= type.getArrayNumElements();
  } else if (kind_of(type) == Kind::Struct) {
    for (const llvm::Type* subtype : type.subtypes()) {
      const Layout& member = layout_of(*subtype);
      if (layout.member_offsets.empty()) layout.element = member.element;
      if (member.element.matrix != layout.element.matrix) refuse_type(type);
      layout.member_offsets.push_back(round_up(layout.size, member.alignment));
      layout.size = layout.member_offsets.back() + member.size;
      layout.alignment = std::max(layout.alignment, member.alignment);
    }
    layout.size = round_up(layout.size, layout.alignment);
  } else {
    if (type.isPointerTy()) refuse("a pointer in memory");
    const Type element = type_of(type);
    layout.alignment = element.matrix ? 1 : size_of(element.scalar);
    layout.size = layout.alignment * element.length;
    layout.element = element;
  }
  check_array_size(layout.size);
  return layouts_[&type] = std::move(layout);
}

Operand ValueTable::allocate(std::string name, ArraySpace space, const llvm::Type& type,
                             const llvm::Constant* initial) {
  const Layout& layout = layout_of(type);
  check_array_size(allocated_ += layout.size);
  program::Array array{std::move(name), space, layout.element,
                       static_cast<std::uint32_t>(layout.size)};
  const bool is_unset =
      space == ArraySpace::Local && llvm::isa_and_nonnull<llvm::UndefValue>(initial);
  if (initial != nullptr && !is_unset && !layout.element.matrix) {
    if (initial->getType() != &type) throw InputError("an array's initial value has another type");
    array.initial.resize(layout.size);
    write_constant(*initial, array.initial.data());
  }
  return {
      Kind::Pointer, {out_.word(0)}, append<program::ArrayId>(program_.arrays, std::move(array))};
}

Operand ValueTable::element_pointer(const llvm::GEPOperator& gep) {
  if (!gep.getType()->isPointerTy()) refuse_type(*gep.getType());
  Operand pointer = operand(*gep.getPointerOperand());
  ValueId& offset = pointer.values.at(0);
  for (auto step = llvm::gep_type_begin(gep); step != llvm::gep_type_end(gep); ++step) {
    ValueId index = single(*step.getOperand());
    if (step.isStruct()) {
      const auto& offsets = layout_of(*step.getStructType()).member_offsets;
      const std::uint64_t member = out_.known(index).value_or(offsets.size());
      if (member >= offsets.size()) refuse("a pointer into a matrix or a handle");
      offset = out_.apply(Op::Add, offset, offsets[member]);
      continue;
    }
    const bool is_narrow = out_.type_of(index).scalar < Scalar::I32;
    index = is_narrow ? out_.convert(Op::SignExtend, Scalar::I32, index)
                      : out_.resize(Scalar::I32, index);
    offset = out_.apply(Op::Add, offset,
                        out_.apply(Op::Mul, index, layout_of(*step.getIndexedType()).size));
  }
  return pointer;
}

}  // namespace tilecheck::dxil
