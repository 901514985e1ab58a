#include "kernel/rules.h"

#include <bit>
#include <cctype>
#include <cmath>
#include <stdexcept>

#include "spec/limits.h"

namespace tilecheck::kernel {
namespace {

// Keywords of either language, and the lower-case functions that a variable would hide.
constexpr std::string_view kReservedWords =
    " abs active alignas alignof all and any asdouble asfloat asint asm asuint attribute auto "
    "barrier break buffer case cast catch cbuffer center centroid char clamp class coherent "
    "column_major common compile const const_cast constexpr continue decltype default delete "
    "discard do dot dx dxil dynamic_cast else enum equal explicit export extern external false "
    "filter fixed flat floor fma for friend globallycoherent goto groupshared highp hlsl if "
    "image in indices inline inout input interface invariant isinf isnan layout length line "
    "lineadj linear long lowp main matrix max mediump min mix mod mul mutable namespace new "
    "noinline nointerpolation noperspective not operator or out output packed packoffset "
    "partition pass patch payload point precise precision primitives private protected public "
    "readonly register reinterpret_cast reordercoherent resource restrict return round row_major "
    "sample sampler select shared short sign signed sizeof smooth snorm static static_assert "
    "static_cast string struct subroutine superp switch tbuffer technique template texture this "
    "throw transpose triangle triangleadj true trunc try typedef typeid typename uniform union "
    "unorm unsigned using varying vector vertices virtual void volatile while writeonly xor ";

// These also name types with a size after them: float4x4, uint16_t, f16vec2.
constexpr std::string_view kTypeStems =
    " bfloat bool bvec coopmat coopvec dmat double dvec dword float fvec half hvec int ivec mat "
    "uint uvec vec ";

bool is_listed(std::string_view list, std::string_view word) {
  return list.find(" " + std::string(word) + " ") != std::string_view::npos;
}

bool is_reserved(std::string_view word) {
  const std::string_view stem = word.substr(0, word.find_first_of("0123456789"));
  const bool sized = stem.size() < word.size();
  return is_listed(kReservedWords, word) || is_listed(kTypeStems, stem) || word.ends_with("_t") ||
         word.starts_with("gl_") || (sized && word.find("vec") != std::string_view::npos);
}

void check_matrix_type(const MatrixType& type) {
  require(type.shape.rows > 0 && type.shape.columns > 0, "a matrix has rows and columns");
  if (type.use == MatrixUse::Accumulator) return;
  const std::uint32_t k = type.use == MatrixUse::A ? type.shape.columns : type.shape.rows;
  if (k < min_k(type.scope) || k > max_k(type.scope)) {
    throw std::logic_error("illegal kernel: K is out of range in " + describe(type));
  }
}

bool may_be_multiple(const Expr& count, std::uint32_t unit, std::uint32_t of) {
  const auto value = constant_value(count);
  return !value || std::fmod(*value * unit, of) == 0;
}

}  // namespace

void require(bool holds, std::string_view rule) {
  if (!holds) throw std::logic_error("illegal kernel: " + std::string(rule));
}

std::optional<ComponentType> component_of(const Type& type) {
  if (const auto* scalar = std::get_if<ComponentType>(&type)) return *scalar;
  if (const auto* vector = std::get_if<VectorType>(&type)) return vector->component;
  return std::nullopt;
}

std::optional<double> constant_value(const Expr& value) {
  const auto* known = std::get_if<Constant>(&value.node().term);
  return known != nullptr ? std::optional(known->value) : std::nullopt;
}

ComponentType require_scalar(const Expr& value) {
  require(std::holds_alternative<ComponentType>(value.type()), "the operand must be a scalar");
  return std::get<ComponentType>(value.type());
}

VectorType require_vector(const Expr& value) {
  require(std::holds_alternative<VectorType>(value.type()), "the operand must be a vector");
  return std::get<VectorType>(value.type());
}

VectorType require_native_vector(const Expr& value) {
  const VectorType type = require_vector(value);
  require(is_native(type.component), "the operand must be a native vector");
  return type;
}

MatrixType require_matrix(const Expr& value) {
  require(std::holds_alternative<MatrixType>(value.type()), "the operand must be a matrix");
  return std::get<MatrixType>(value.type());
}

MatrixType require_uniform_matrix(const Expr& value) {
  const MatrixType type = require_matrix(value);
  require(type.scope != MatrixScope::Thread, "the matrix must have Wave or ThreadGroup scope");
  return type;
}

MatrixType require_indexable_matrix(const Expr& value) {
  const MatrixType type = require_uniform_matrix(value);
  require(is_native(type.component), "element access needs a native component type");
  return type;
}

void check_type(const Type& type) {
  if (const auto* scalar = std::get_if<ComponentType>(&type)) {
    require(is_native(*scalar), "a scalar has a native type");
  } else if (const auto* vector = std::get_if<VectorType>(&type)) {
    require(vector->length > 0 && vector->scalars() <= kMaxVectorLength,
            "a vector has 1 to 1024 scalars");
  } else if (const auto* matrix = std::get_if<MatrixType>(&type)) {
    check_matrix_type(*matrix);
  }
}

Shape check_product(const MatrixType& a, const MatrixType& b) {
  require(a.use == MatrixUse::A && b.use == MatrixUse::B, "a product takes an A and a B matrix");
  require(a.scope == b.scope, "the matrices of a product have one scope");
  require(a.shape.columns == b.shape.rows, "the matrices of a product agree on K");
  return {a.shape.rows, b.shape.columns};
}

void check_layout(const Place& place, const MatrixType& matrix, bool writes) {
  if (matrix.scope != MatrixScope::Thread) {
    require(!is_optimal(place.layout), "an optimal layout needs Thread scope");
    return;
  }
  require(std::holds_alternative<BufferId>(place.memory),
          "group-shared memory needs Wave or ThreadGroup scope");
  require(writes || matrix.use == MatrixUse::A, "only an A matrix is loaded at Thread scope");
  require(!writes || place.layout == MatrixLayout::OuterProductOptimal,
          "a Thread-scope matrix is accumulated in the OuterProductOptimal layout");
  require(!is_optimal(place.layout) || constant_value(place.stride) == 0.0,
          "an optimal layout has the constant stride 0");
}

void check_alignment(const Place& place, MatrixScope scope, std::uint32_t unit) {
  const std::uint32_t least =
      scope == MatrixScope::Thread ? kMatrixAlignment : kRelaxedMatrixAlignment;
  require(std::has_single_bit(place.alignment) && place.alignment >= least,
          "the declared alignment is not a legal one");
  require(may_be_multiple(place.offset, unit, place.alignment), "a matrix's start is misaligned");
  require(may_be_multiple(place.stride, unit, kStrideAlignment),
          "a matrix's stride is a multiple of 16 bytes");
}

std::string identifier(std::string_view name) {
  std::string word(name);
  for (char& c : word) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  const bool well_formed =
      !word.empty() && word.front() >= 'a' && word.front() <= 'z' && word.back() != '_' &&
      word.find("__") == std::string::npos &&
      word.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") == std::string::npos;
  if (!well_formed) throw std::logic_error("illegal kernel: '" + word + "' is not a name");
  if (!is_reserved(word)) return word;
  return word.ends_with("_t") && !word.starts_with("gl_") ? word + "_value" : "the_" + word;
}

}  // namespace tilecheck::kernel
