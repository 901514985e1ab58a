#include "kernel/glsl/vectors.h"

#include <tuple>

#include "kernel/glsl/convert.h"
#include "kernel/glsl/expression.h"
#include "kernel/glsl/matrices.h"

namespace tilecheck::kernel::glsl {
namespace {

using enum ComponentType;

// In bytes (VUID-RuntimeSpirv-OpCooperativeVectorMatrixMulNV-10097 and its neighbours).
constexpr std::uint32_t kVectorMatrixAlignment = 64;
constexpr std::uint32_t kBiasAlignment = 16;

std::string interpretation(ComponentType type, bool packed = false) {
  if (is_fp8(type))
    return type == E5M2 ? "gl_ComponentTypeFloatE5M2NV" : "gl_ComponentTypeFloatE4M3NV";
  if (type == BFloat16) refuse("GLSL has no BFloat16 interpretation of a cooperative vector");
  const std::string_view integer = is_unsigned(type) ? "UnsignedInt" : "SignedInt";
  return fmt::format("gl_ComponentType{}{}{}NV", is_float(type) ? "Float" : integer,
                     8 * size_of(type), packed ? "Packed" : "");
}

std::string_view layout_name(MatrixLayout layout) {
  switch (stored_layout(layout)) {
    case MatrixLayout::RowMajor: return "gl_CooperativeVectorMatrixLayoutRowMajorNV";
    case MatrixLayout::ColMajor: return "gl_CooperativeVectorMatrixLayoutColumnMajorNV";
    case MatrixLayout::MulOptimal: return "gl_CooperativeVectorMatrixLayoutInferencingOptimalNV";
    default: return "gl_CooperativeVectorMatrixLayoutTrainingOptimalNV";
  }
}

}  // namespace

std::string Vectors::vector_type(ComponentType component, std::uint32_t length) {
  if (length > source_.target().max_vector_length) {
    refuse("the driver's cooperative vectors have at most {} components, not {}",
           source_.target().max_vector_length, length);
  }
  source_.require("GL_NV_cooperative_vector");
  source_.align_views(kVectorMatrixAlignment);
  return fmt::format("coopvecNV<{}, {}>", source_.driver_type(component), length);
}

std::string Vectors::holder_type(const MatrixType& type) {
  if (type.use == MatrixUse::A) {
    source_.define("struct ThreadMatrix_ { uint offset; uint stride; };");
    return "ThreadMatrix_";
  }
  std::string holder = fmt::format("OuterProduct_{}_", name(type.shape));
  source_.define(fmt::format("struct {} {{ float16_t a[{}]; float16_t b[{}]; }};", holder,
                             type.shape.rows, type.shape.columns));
  return holder;
}

Vectors::Origin Vectors::origin_of(const Expr& matrix) const {
  const auto* variable = std::get_if<VariableId>(&matrix.node().term);
  if (variable == nullptr) refuse("Vulkan cannot select between Thread-scope matrices");
  return origins_.at(*variable);
}

void Vectors::write(const Declare& copy) {
  origins_[copy.result] = origin_of(copy.value);
  source_.line("{} {} = {};", holder_type(source_.matrix(copy.result)),
               source_.name_of(copy.result), text_of(source_, copy.value));
}

void Vectors::write(const Assign& copy) {
  if (origins_.at(copy.variable) != origin_of(copy.value)) {
    refuse("in Vulkan a Thread-scope matrix cannot change its buffer or its layout");
  }
  source_.line("{} = {};", source_.name_of(copy.variable), text_of(source_, copy.value));
}

void Vectors::write(const MatrixLoad& load) {
  const MatrixType& type = source_.matrix(load.result);
  const Place& place = load.place;
  if (is_fp8(type.component) && !is_optimal(place.layout)) {
    refuse(
        "Vulkan reads an FP8 matrix from an optimal layout only "
        "(VUID-RuntimeSpirv-OpCooperativeVectorMatrixMulNV-10090)");
  }
  if (stored_layout(place.layout) == MatrixLayout::OuterProductOptimal &&
      !source_.target().training) {
    refuse("the OuterProductOptimal layout needs cooperativeVectorTraining");
  }
  origins_[load.result] = {std::get<BufferId>(place.memory), place.layout};
  source_.line("{0} {1} = {0}({2}, {3});", holder_type(type), source_.name_of(load.result),
               text_of(source_, place.offset), text_of(source_, place.stride));
}

// The entry that leaves the most to the driver.
const CooperativeVector& Vectors::choose(const MatVec& product) const {
  const ComponentType vector = std::get<VectorType>(product.input.type()).component;
  const ComponentType matrix = source_.matrix(product.matrix).component;
  const ComponentType result = scalar_of(source_.variable(product.result).type);
  const bool transposed = is_transposed(origins_.at(product.matrix)->second);
  const auto* bias = std::get_if<VectorRef>(&product.bias);
  const auto merit = [&](const CooperativeVector& entry) {
    return std::tuple(entry.result == result, entry.packed,
                      bias != nullptr && entry.bias == bias->component);
  };
  const CooperativeVector* best = nullptr;
  for (const CooperativeVector& entry : source_.target().vectors) {
    if (entry.matrix == matrix && entry.takes(vector) && entry.gives(result) &&
        (entry.transpose || !transposed) && (best == nullptr || merit(entry) > merit(*best))) {
      best = &entry;
    }
  }
  if (best == nullptr) {
    refuse("the driver lists no product of a{} {} matrix and a {} vector in {}",
           transposed ? " transposed" : "", spec_name(matrix), spec_name(vector),
           spec_name(result));
  }
  return *best;
}

// `element` is in terms of i_.
void Vectors::declare_vector(std::string_view name, VectorType type, std::string_view element) {
  source_.line("{} {};", vector_type(type.component, type.length), name);
  source_.for_each_unrolled(type.length, fmt::format("{}[i_] = {}", name, element));
}

void Vectors::declare_input(const CooperativeVector& entry, const Expr& input) {
  const auto& type = std::get<VectorType>(input.type());
  if (entry.packed) return declare_vector("input_", {U32, type.scalars()}, text_of(source_, input));
  std::string element = element_of(source_, input);
  if (type.component != entry.input) {
    const VectorType widened{entry.input, type.length};
    source_.line("{};", declaration(source_, widened, "widened_"));
    fill(source_, widened, "widened_", converted(source_, type.component, entry.input, element));
    element = "widened_[i_]";
  }
  declare_vector("input_", {entry.input, type.length}, element);
}

void Vectors::multiply(const CooperativeVector& entry, const MatVec& product,
                       const VectorRef* bias) {
  const auto [buffer, layout] = *origins_.at(product.matrix);
  const std::string& matrix = source_.name_of(product.matrix);
  const Shape shape = source_.matrix(product.matrix).shape;
  const std::string added =
      bias == nullptr ? ""
                      : fmt::format("{}, {}, {}, ", source_.view(bias->buffer, U32),
                                    text_of(source_, bias->offset), interpretation(entry.bias));
  source_.line("coopVecMatMul{}NV(product_, input_, {}, {}, {}.offset, {}, {}{}, {}, {}, {}, {});",
               bias == nullptr ? "" : "Add", interpretation(entry.interpretation, entry.packed),
               source_.view(buffer, U32), matrix, interpretation(entry.matrix), added, shape.rows,
               shape.columns, layout_name(layout), is_transposed(layout),
               is_optimal(layout) ? "0u" : matrix + ".stride");
}

std::string Vectors::bias_element(const Bias& bias, ComponentType result) {
  if (const auto* stored = std::get_if<VectorRef>(&bias)) {
    return converted(
        source_, stored->component, result,
        memory_.load(stored->buffer, stored->component, text_of(source_, stored->offset), "i_"));
  }
  const Expr& vector = std::get<Expr>(bias);
  return converted(source_, std::get<VectorType>(vector.type()).component, result,
                   element_of(source_, vector));
}

void Vectors::write(const MatVec& product) {
  const CooperativeVector& entry = choose(product);
  const auto& [name, type] = source_.variable(product.result);
  const auto& result = std::get<VectorType>(type);
  const std::string product_type = vector_type(entry.result, result.length);
  if (entry.result != result.component) source_.emulate("I32 sums in U32");
  const auto take_product = [&] {
    source_.for_each_unrolled(result.length, fmt::format("{}[i_] = {}(product_[i_])", name,
                                                         source_.scalar_type(result.component)));
  };

  // Vulkan's bias is in memory, aligned, and of a listed type. Any other is added afterwards.
  const auto* stored = std::get_if<VectorRef>(&product.bias);
  const bool may_fuse = stored != nullptr && stored->component == entry.bias &&
                        entry.bias == result.component && !source_.kernel().needs_bounds_checks;
  const bool has_bias = !std::holds_alternative<std::monostate>(product.bias);
  if (has_bias && !may_fuse) source_.emulate("bias");

  const auto fused = [&] {
    multiply(entry, product, stored);
    take_product();
  };
  const auto in_steps = [&] {
    const auto [buffer, layout] = *origins_.at(product.matrix);
    const std::string& matrix = source_.name_of(product.matrix);
    source_.when(
        matrix_within(source_, buffer, source_.matrix(product.matrix), layout, matrix + ".offset",
                      matrix + ".stride"),
        [&] { multiply(entry, product, nullptr); },
        [&] {
          source_.line("product_ = {}({}(0));", product_type, source_.driver_type(entry.result));
        });
    take_product();
    if (!has_bias) return;
    source_.for_each(result.length, fmt::format("{}[i_] += {}", name,
                                                bias_element(product.bias, result.component)));
  };
  source_.line("{};", declaration(source_, type, name));
  source_.block("", [&] {
    declare_input(entry, product.input);
    source_.line("{} product_;", product_type);
    if (may_fuse) {
      source_.when(fmt::format("{} % {}u == 0u", text_of(source_, stored->offset), kBiasAlignment),
                   fused, in_steps);
    } else {
      in_steps();
    }
  });
}

void Vectors::write(const OuterProduct& product) {
  const MatrixType& type = source_.matrix(product.result);
  const ComponentType input = scalar_of(product.a.type());
  if (input != F16 || !among(source_.target().training_sums, type.component)) {
    refuse("the driver has no outer product of {} vectors in {}", spec_name(input),
           spec_name(type.component));
  }
  origins_[product.result] = std::nullopt;
  const std::string& name = source_.name_of(product.result);
  source_.line("{} {};", holder_type(type), name);
  fill(source_, product.a.type(), name + ".a", text_of(source_, product.a));
  fill(source_, product.b.type(), name + ".b", text_of(source_, product.b));
}

void Vectors::write(const MatrixInterlockedAccumulate& add) {
  const MatrixType& type = source_.matrix(add.matrix);
  const std::string& name = source_.name_of(add.matrix);
  const auto buffer = std::get<BufferId>(add.place.memory);
  const std::string offset = text_of(source_, add.place.offset);
  source_.when(matrix_within(source_, buffer, type, add.place.layout, offset, "0u"), [&] {
    source_.block("", [&] {
      declare_vector("a_", {F16, type.shape.rows}, name + ".a[i_]");
      declare_vector("b_", {F16, type.shape.columns}, name + ".b[i_]");
      source_.line("coopVecOuterProductAccumulateNV(a_, b_, {}, {}, 0u, {}, {});",
                   source_.view(buffer, type.component), offset, layout_name(add.place.layout),
                   interpretation(type.component));
    });
  });
}

void Vectors::write(const VectorInterlockedAccumulate& add) {
  const auto& type = std::get<VectorType>(add.vector.type());
  const std::string offset = text_of(source_, add.offset);
  const auto by_driver = [&] {
    source_.block("", [&] {
      declare_vector("addend_", type, text_of(source_, add.vector));
      source_.line("coopVecReduceSumAccumulateNV(addend_, {}, {});",
                   source_.view(add.buffer, type.component), offset);
    });
  };
  const auto by_atomics = [&] {
    if (memory_.atomic_width(add.buffer, type.component) != 1) {
      refuse("the driver adds F16 in pairs only, which could touch a vector's neighbour");
    }
    source_.emulate("vector InterlockedAccumulate");
    source_.block(
        fmt::format("[[dont_unroll]] for (uint i_ = 0u; i_ < {}u; ++i_)", type.length), [&] {
          memory_.atomic_add(add.buffer, type.component,
                             fmt::format("{} / {}u + i_", offset, size_of(type.component)),
                             text_of(source_, add.vector));
        });
  };
  const std::string inside =
      source_.within(add.buffer, offset, fmt::format("{}u", type.length * size_of(type.component)));
  if (among(source_.target().training_sums, type.component)) {
    source_.when(inside, by_driver);
  } else {
    source_.when(inside, by_atomics);
  }
}

void Vectors::write(const Convert& convert) {
  const auto& from = std::get<VectorType>(convert.input.type());
  const auto& to = std::get<VectorType>(source_.variable(convert.result).type);
  const std::string value =
      converted(source_, from.component, to.component, element_of(source_, convert.input));
  if (is_native(to.component)) {
    declare(source_, convert.result, value);
    return;
  }
  declare(source_, convert.result, "0u");
  source_.for_each(to.length,
                   fmt::format("{0}[i_ / {1}u] |= uint(uint{2}_t({3})) << i_ % {1}u * {2}u",
                               source_.name_of(convert.result), elements_per_scalar(to.component),
                               8 * size_of(to.component), value));
}

}  // namespace tilecheck::kernel::glsl
