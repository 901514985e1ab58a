#include "kernel/glsl/matrices.h"

#include "kernel/glsl/convert.h"
#include "kernel/glsl/expression.h"
#include "support/bytes.h"
#include "support/ids.h"

namespace tilecheck::kernel::glsl {
namespace {

using enum ComponentType;

// The shape as it lies in memory: its rows are what the stride separates.
Shape lines_of(Shape shape, MatrixLayout layout) {
  return layout == MatrixLayout::RowMajor ? shape : shape.transposed();
}

std::string_view layout_name(MatrixLayout layout) {
  return layout == MatrixLayout::RowMajor ? "gl_CooperativeMatrixLayoutRowMajor"
                                          : "gl_CooperativeMatrixLayoutColumnMajor";
}

// A matrix in scratch memory, where any thread of its scope can reach any element. Bridges go this
// way because several threads may hold one element, and two types may be held differently.
class Staged {
 public:
  // `skip` is the bytes of scratch memory that are already in use.
  Staged(Source& source, const MatrixType& type, MatrixLayout layout, std::uint32_t skip = 0)
      : source_(source),
        type_(type),
        layout_(layout),
        lines_(lines_of(type.shape, layout)),
        stride_(round_up(lines_.columns * size_of(type.component), kMatrixRowAlignment)),
        start_(
            fmt::format("({} + {}u)", source.reserve_scratch(type.scope, skip + bytes()), skip)) {}

  std::uint32_t bytes() const { return lines_.rows * stride_; }
  void store(std::string_view matrix) const { transfer("coopMatStore", matrix); }
  void load(std::string_view matrix) const { transfer("coopMatLoad", matrix); }

  void synchronise() const {
    const std::string_view scope = is_wave() ? "gl_ScopeSubgroup" : "gl_ScopeWorkgroup";
    const bool in_step = is_wave() && source_.target().lanes_in_step;
    source_.line("{}{}, gl_StorageSemanticsBuffer, gl_SemanticsAcquireRelease);",
                 in_step ? "memoryBarrier(" : fmt::format("controlBarrier({}, ", scope), scope);
  }

  // The element at place at_ of line line_, or one after it.
  std::string element(std::string_view at = "at_") const {
    const std::uint32_t size = size_of(type_.component);
    return fmt::format("{}[({} + line_ * {}u) / {}u + {}]", source_.scratch_view(type_.component),
                       start_, stride_, size, at);
  }

  // Shares the elements among the threads, `width` at a time. What was stored before is visible in
  // the loop, and what the loop stored is visible after it.
  void for_each_element(std::uint32_t width, const std::function<void()>& body) const {
    const Kernel& kernel = source_.kernel();
    synchronise();
    source_.block(
        fmt::format("[[dont_unroll]] for (uint e_ = {} * {}u; e_ < {}u; e_ += {}u)",
                    is_wave() ? "gl_SubgroupInvocationID" : "gl_LocalInvocationIndex", width,
                    lines_.elements(), width * (is_wave() ? kernel.wave_size : kernel.group_size)),
        [&] {
          source_.line("const uint line_ = e_ / {0}u, at_ = e_ % {0}u;", lines_.columns);
          body();
        });
    synchronise();
  }

 private:
  bool is_wave() const { return type_.scope == MatrixScope::Wave; }

  void transfer(std::string_view function, std::string_view matrix) const {
    source_.line("{}({}, {}, {} / 4u, {}u, {});", function, matrix, source_.scratch_view(U32),
                 start_, stride_ / 4, layout_name(layout_));
  }

  Source& source_;
  MatrixType type_;
  MatrixLayout layout_;
  Shape lines_;
  std::uint32_t stride_;
  std::string start_;
};

}  // namespace

std::string matrix_within(Source& source, BufferId buffer, const MatrixType& type,
                          MatrixLayout layout, std::string_view offset, std::string_view stride) {
  if (is_optimal(layout) && source.kernel().needs_bounds_checks) {
    refuse("Vulkan checks no bounds here, and a shader cannot know the size of an optimal layout");
  }
  const Shape lines = lines_of(type.shape, layout);
  return source.within(buffer, offset,
                       fmt::format("{}ul * {} + {}ul", lines.rows - 1, stride,
                                   lines.columns * size_of(type.component)));
}

std::string Matrices::within(const MatrixType& type, const Place& place) {
  const auto* buffer = std::get_if<BufferId>(&place.memory);
  if (buffer == nullptr) return {};
  return matrix_within(source_, *buffer, type, place.layout, text_of(source_, place.offset),
                       text_of(source_, place.stride));
}

// Those of coopMatLoad and coopMatStore, which count in the array's elements whatever they are.
std::string Matrices::arguments(const MatrixType& type, const Place& place) {
  if (place.alignment < kMatrixRowAlignment) {
    refuse(
        "the matrix is aligned to {} bytes, and Vulkan needs {} "
        "(VUID-RuntimeSpirv-OpCooperativeMatrixLoadKHR-08986)",
        place.alignment, kMatrixRowAlignment);
  }
  std::string array;
  std::string scale = " / 4u";
  if (const auto* shared = std::get_if<SharedId>(&place.memory)) {
    array = source_.kernel().shared_arrays[index_of(*shared)].name;
    const std::uint32_t from = size_of(type.component);
    const std::uint32_t to = memory_.element_bytes(*shared);
    scale = from == to ? "" : fmt::format(" * {}u / {}u", from, to);
  } else {
    array = source_.view(std::get<BufferId>(place.memory), U32);
  }
  return fmt::format("{}, {}{}, {}{}, {}", array, text_of(source_, place.offset), scale,
                     text_of(source_, place.stride), scale, layout_name(place.layout));
}

std::string Matrices::zero(const MatrixType& type) {
  return fmt::format(
      "{}({})", source_.matrix_type(type),
      as_driver_type(source_, type.component, source_.scalar_type(type.component) + "(0)"));
}

void Matrices::write(const MatrixLoad& load) {
  const MatrixType& type = source_.matrix(load.result);
  const std::string& name = source_.name_of(load.result);
  source_.line("{};", declaration(source_, type, name));
  source_.when(
      within(type, load.place),
      [&] { source_.line("coopMatLoad({}, {});", name, arguments(type, load.place)); },
      [&] { source_.line("{} = {};", name, zero(type)); });
}

void Matrices::write(const MatrixStore& store) {
  const MatrixType& type = source_.matrix(store.matrix);
  source_.when(within(type, store.place), [&] {
    source_.line("coopMatStore({}, {});", source_.name_of(store.matrix),
                 arguments(type, store.place));
  });
}

void Matrices::write(const MatrixInterlockedAccumulate& add) {
  const MatrixType& type = source_.matrix(add.matrix);
  const Place& place = add.place;
  const std::uint32_t width = memory_.atomic_width(place.memory, add.target);
  if (lines_of(type.shape, place.layout).columns % width != 0) {
    refuse("the driver adds F16 in pairs only, and {} has an odd side", describe(type));
  }
  source_.emulate("matrix InterlockedAccumulate");
  const Staged staged(source_, type, place.layout);
  const auto value = [&](std::string_view at) {
    return converted(source_, type.component, add.target, staged.element(at));
  };
  source_.when(within(type, place), [&] {
    staged.store(source_.name_of(add.matrix));
    staged.for_each_element(width, [&] {
      source_.line("const uint to_ = ({} + line_ * {}) / {}u + at_;",
                   text_of(source_, place.offset), text_of(source_, place.stride),
                   std::holds_alternative<BufferId>(place.memory) ? size_of(add.target) : 1);
      memory_.atomic_add(place.memory, add.target, "to_",
                         width == 1
                             ? value("at_")
                             : fmt::format("f16vec2({}, {})", value("at_"), value("at_ + 1u")));
    });
  });
}

void Matrices::write(const Splat& splat) {
  const MatrixType& type = source_.matrix(splat.result);
  const ComponentType from = scalar_of(splat.value.type());
  std::string value = text_of(source_, splat.value);
  if (!std::holds_alternative<Constant>(splat.value.node().term)) {
    value = across_wave(source_, "subgroupBroadcastFirst", from, value);
  }
  value = as_driver_type(source_, type.component, converted(source_, from, type.component, value));
  declare(source_, splat.result, fmt::format("{}({})", source_.matrix_type(type), value));
}

// Vulkan changes a type and keeps the use, or makes an A or a B of an accumulator, or transposes an
// accumulator to a B of the same type.
bool Matrices::cast_by_driver(std::string_view result, const MatrixType& to, VariableId matrix,
                              bool transpose) {
  const GlslTarget& target = source_.target();
  const MatrixType& from = source_.matrix(matrix);
  if (promise(target, from.component, to.component) == Promise::None) return false;
  if (transpose || to.use != from.use) {
    if (from.use != MatrixUse::Accumulator || !target.matrix_conversions) return false;
    source_.require("GL_NV_cooperative_matrix2");
  }
  const auto as = [&](const MatrixType& type) {
    const std::string& name = source_.name_of(matrix);
    return type == from ? name : fmt::format("{}({})", source_.matrix_type(type), name);
  };
  if (!transpose) {
    source_.line("{} = {};", result, as(to));
    return true;
  }
  MatrixType retyped = from;
  retyped.component = to.component;
  if (to.use != MatrixUse::B || !target.has_matrix(retyped, source_.kernel().group_size)) {
    return false;
  }
  source_.line("coopMatTransposeNV({}, {});", result, as(retyped));
  return true;
}

void Matrices::cast(std::string_view result, const MatrixType& to, VariableId matrix,
                    bool transpose) {
  const MatrixType& from = source_.matrix(matrix);
  const bool by_driver = cast_by_driver(result, to, matrix, transpose);
  if (by_driver && promise(source_.target(), from.component, to.component) == Promise::AllValues) {
    return;
  }
  if (!by_driver) source_.emulate("Cast");

  const MatrixLayout layout = transpose ? MatrixLayout::ColMajor : MatrixLayout::RowMajor;
  const bool converts = from.component != to.component;
  const Staged before(source_, from, MatrixLayout::RowMajor);
  const Staged after(source_, to, layout, converts ? before.bytes() : 0);
  before.store(source_.name_of(matrix));
  if (converts) {
    // The driver's result stands, except for the values that Vulkan promises nothing for.
    if (by_driver) after.store(result);
    before.for_each_element(1, [&] {
      source_.when(
          by_driver ? is_unpromised(from.component, to.component, before.element()) : "", [&] {
            source_.line("{} = {};", after.element(),
                         converted(source_, from.component, to.component, before.element()));
          });
    });
  } else {
    before.synchronise();
  }
  after.load(result);
  after.synchronise();
}

void Matrices::write(const Cast& cast) {
  const MatrixType& type = source_.matrix(cast.result);
  const std::string& name = source_.name_of(cast.result);
  source_.line("{};", declaration(source_, type, name));
  this->cast(name, type, cast.matrix, cast.transpose);
}

void Matrices::write(const Length& length) {
  declare(source_, length.result, fmt::format("uint({}.length())", source_.name_of(length.matrix)));
}

// Vulkan leaves an index out of range undefined.
std::string Matrices::has_element(VariableId matrix, const Expr& index) {
  source_.emulate("element index checks");
  return fmt::format("{} < uint({}.length())", text_of(source_, index), source_.name_of(matrix));
}

// Only a per-element function learns coordinates. They are kept in two matrices of the same type,
// made at the start because GetCoordinate may be called by some threads only.
void Matrices::write(const GetCoordinate& get) {
  if (!source_.target().per_element_operations) {
    refuse("GetCoordinate needs cooperativeMatrixPerElementOperations");
  }
  source_.require("GL_NV_cooperative_matrix2");
  source_.emulate("GetCoordinate");
  const MatrixType& type = source_.matrix(get.matrix);
  const std::string& result = source_.name_of(get.result);
  const auto coordinate = [&](std::string_view axis) {
    const std::string function = fmt::format("{}_of_{}_", axis, name(type.component));
    source_.define(
        fmt::format("{0} {1}(const in uint row, const in uint column, const in {0} value) {{ "
                    "return {0}({2}); }}",
                    source_.scalar_type(type.component), function, axis));
    const std::string table = fmt::format("{}s_{}_{}_{}_{}_", axis, name(type.component),
                                          name(type.shape), name(type.use), name(type.scope));
    source_.at_start(fmt::format("{};", declaration(source_, type, table)));
    source_.at_start(fmt::format("coopMatPerElementNV({}, {}, {});", table, zero(type), function));
    return fmt::format("uint({}[{}])", table, text_of(source_, get.index));
  };
  declare(source_, get.result, "~0u");
  source_.when(has_element(get.matrix, get.index), [&] {
    source_.line("{}[0] = {};", result, coordinate("row"));
    source_.line("{}[1] = {};", result, coordinate("column"));
  });
}

void Matrices::write(const Get& get) {
  declare(source_, get.result, source_.scalar_type(source_.matrix(get.matrix).component) + "(0)");
  source_.line("if ({}) {} = {}[{}];", has_element(get.matrix, get.index),
               source_.name_of(get.result), source_.name_of(get.matrix),
               text_of(source_, get.index));
}

void Matrices::write(const Set& set) {
  source_.line("if ({}) {}[{}] = {};", has_element(set.matrix, set.index),
               source_.name_of(set.matrix), text_of(source_, set.index),
               text_of(source_, set.value));
}

void Matrices::multiply_add(VariableId accumulator, VariableId a, VariableId b) {
  const MatrixType& type = source_.matrix(accumulator);
  const auto listed = [&](ComponentType sum) {
    return source_.target().find_product(source_.matrix(a), source_.matrix(b), sum,
                                         source_.kernel().group_size) != nullptr;
  };
  const std::string& sum = source_.name_of(accumulator);
  const std::string factors = fmt::format("{}, {}", source_.name_of(a), source_.name_of(b));
  if (listed(type.component)) {
    source_.line("{0} = coopMatMulAdd({1}, {0});", sum, factors);
  } else if (type.component == I32 && listed(U32)) {
    // The sum wraps, so its bits are the same in either type.
    source_.emulate("I32 sums in U32");
    MatrixType as_unsigned = type;
    as_unsigned.component = U32;
    source_.line("{0} = {1}(coopMatMulAdd({2}, {3}({0})));", sum, source_.matrix_type(type),
                 factors, source_.matrix_type(as_unsigned));
  } else {
    refuse("the driver lists no product of {} and {} in {}", describe(source_.matrix(a)),
           describe(source_.matrix(b)), spec_name(type.component));
  }
}

void Matrices::write(const Multiply& multiply) {
  declare(source_, multiply.result, zero(source_.matrix(multiply.result)));
  multiply_add(multiply.result, multiply.a, multiply.b);
}

void Matrices::write(const MultiplyAccumulate& multiply) {
  multiply_add(multiply.accumulator, multiply.a, multiply.b);
}

void Matrices::write(const Accumulate& add) {
  const MatrixType& type = source_.matrix(add.accumulator);
  if (is_float(type.component) && !is_native(type.component)) {
    refuse("Vulkan has no addition of {} matrices", spec_name(type.component));
  }
  source_.block("", [&] {
    source_.line("{};", declaration(source_, type, "addend_"));
    cast("addend_", type, add.addend, false);
    source_.line("{0} = {0} + addend_;", source_.name_of(add.accumulator));
  });
}

}  // namespace tilecheck::kernel::glsl
