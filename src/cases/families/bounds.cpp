// Views that end inside a matrix or a vector. A device may check each element or the whole access.
#include <algorithm>

#include <set>

#include "cases/data/matrix_types.h"
#include "cases/data/offer.h"
#include "cases/families/family.h"

namespace tilecheck::cases {
namespace {

using enum ComponentType;
using oracle::AcceptableMatrix;

// No view starts at its buffer's start. This suits every Vulkan device too.
constexpr std::uint32_t kViewStart = 256;
constexpr std::uint32_t kFirstOffset = kViewStart + kMatrixAlignment;

enum class Cut : std::uint8_t {
  AfterEnd,
  LastElement,
  InsideElement,
  MiddleLine,
  BetweenLines,
  FirstElement,
  BeforeStart,
  At2GiB,
  Below4GiB,
};

struct CutText {
  Cut cut;
  std::string_view name;
  std::string_view purpose;
};

constexpr auto kCuts = std::to_array<CutText>({
    {Cut::AfterEnd, "after_end", "The view ends with the last element, so nothing is outside."},
    {Cut::LastElement, "last_element", "Only the last element or word is outside the view."},
    {Cut::InsideElement, "inside_element", "The view ends in the middle of a 64-bit element."},
    {Cut::MiddleLine, "middle_line", "The view ends in the middle of a row or column."},
    {Cut::BetweenLines, "between_lines", "The view ends in the padding before the last line."},
    {Cut::FirstElement, "first_element", "Only the first element or word is inside the view."},
    {Cut::BeforeStart, "before_start", "The view ends where the elements start."},
    {Cut::At2GiB, "at_2_gib", "The offset would be negative if it had a sign."},
    {Cut::Below4GiB, "below_4_gib",
     "The elements end just below 4 GiB, past which addresses may wrap."},
});

// The last matrix or vector of a region, and the view that cuts it. Views end at whole words.
class Edge {
 public:
  Edge(Plan& plan, const Region& region, Cut cut)
      : type_(region.type),
        shape_(region.shape),
        placement_(region.placement(region.count - 1)),
        end_(end_of_view(cut)) {
    plan.shader().need_bounds_checks();
    plan.view(region.buffer, kViewStart, end_ - kViewStart);
    if (cut == Cut::At2GiB) placement_.offset = kViewStart + (std::uint64_t{1} << 31);
    if (cut == Cut::Below4GiB) {
      // Even the last line's padding stays below, whether or not the view's start is counted.
      const std::uint64_t extent = end_ - placement_.offset + placement_.stride;
      placement_.offset =
          (std::uint64_t{1} << 32) - round_up<std::uint64_t>(extent, kMatrixAlignment);
    }
    offset_ =
        plan.parameter("cut_offset", static_cast<std::uint32_t>(placement_.offset - kViewStart));
  }

  // In the view.
  const Expr& offset() const { return offset_; }

  // What a vector accumulation may overwrite after its last element.
  void leave_padding_open(Data& data, Buffer buffer) const {
    const std::uint64_t last = end_address(type_, placement_, shape_);
    data.leave_open(buffer, last, std::min(end_of_padding(last), end_));
  }

  // The legal results, given what elements inside and outside the view would become. An element
  // that has a word outside is outside as a whole.
  std::vector<Matrix> outcomes(const Matrix& inside, const Matrix& outside) const {
    if (end_address(type_, placement_, shape_) <= end_) return {inside};
    Matrix by_element = outside;
    oracle::for_each_coordinate(shape_, [&](Coordinate at) {
      if (address(type_, placement_, at) + size_of(type_) > end_) return;
      by_element.bits[at.row * shape_.columns + at.column] = inside.bits_at(at);
    });
    return {by_element, outside};
  }

 private:
  std::uint64_t end_of_view(Cut cut) const {
    const Shape lines = placement_.layout == MatrixLayout::RowMajor ? shape_ : shape_.transposed();
    const std::uint64_t unit = std::max(4U, size_of(type_));
    const std::uint64_t line = lines.columns * size_of(type_);
    const std::uint64_t last_line = placement_.offset + (lines.rows - 1) * placement_.stride;
    const std::uint64_t end = round_up(last_line + line, unit);
    switch (cut) {
      case Cut::LastElement: return end - unit;
      case Cut::InsideElement: return end - unit / 2;
      case Cut::MiddleLine:
        return placement_.offset + lines.rows / 2 * placement_.stride + line / 2 / unit * unit;
      case Cut::BetweenLines: return last_line - unit;
      case Cut::FirstElement: return placement_.offset + unit;
      case Cut::BeforeStart: return placement_.offset;
      default: return end;
    }
  }

  ComponentType type_;
  Shape shape_;
  oracle::Placement placement_;
  std::uint64_t end_;
  Expr offset_ = 0;
};

void expect_outcomes(Data& data, const Region& region, const std::vector<Matrix>& outcomes,
                     AcceptableMatrix (*accept)(const Matrix&), Inputs inputs) {
  std::vector<AcceptableMatrix> alternatives;
  alternatives.reserve(outcomes.size());
  for (const Matrix& outcome : outcomes) alternatives.push_back(accept(outcome));
  data.expect_one_of(region, std::move(alternatives), std::move(inputs),
                     {.index = region.count - 1});
}

enum class Operation : std::uint8_t { Load, LoadRw, Store, Accumulate };

// One instruction first reaches a matrix that is inside the view, and then the one that is cut.
// What the first left in a register must not show in the second.
void plan_matrices(Plan& plan, Operation operation, const MatrixType& type, MatrixLayout layout,
                   Cut cut) {
  const bool loads = operation == Operation::Load || operation == Operation::LoadRw;
  const Arrangement viewed{.layout = layout, .offset = kFirstOffset, .count = 2};
  const Arrangement plain{.count = 2};
  const Buffer sources =
      plan.buffer("source", operation == Operation::LoadRw ? Access::Writable : Access::ReadOnly);
  const Region source =
      plan.matrices(sources, "source", type.component, type.shape, loads ? viewed : plain);
  const Region result = plan.output("result", type.component, type.shape, loads ? plain : viewed);
  const Edge edge(plan, loads ? source : result, cut);

  kernel::Builder& shader = plan.shader();
  shader.loop("i", 0, plan.parameter("count", 2), 1, [&](const Expr& i) {
    kernel::Place from = source.place(i);
    kernel::Place to = result.place(i);
    (loads ? from : to).offset = select(equal(i, 0), kFirstOffset - kViewStart, edge.offset());
    const Expr matrix = shader.load_matrix("moved", type, from);
    operation == Operation::Accumulate ? shader.interlocked_accumulate(matrix, to)
                                       : shader.store_matrix(matrix, to);
  });

  plan.data([=](Data& data) {
    const auto accept =
        operation == Operation::Accumulate ? oracle::same_values : oracle::same_bits;
    for (std::uint32_t i = 0; i < 2; ++i) {
      Matrix inside = distinct_values(data.random(), type.component, type.shape);
      if (operation == Operation::Accumulate) {
        const Accumulation sum = accumulation(data.random(), type.component, type.shape, 1);
        data.put(result, sum.start, i);
        data.put(source, sum.addends.front(), i);
        inside = exact_sum(sum.start, sum.addends);
      } else {
        data.put(source, inside, i);
      }
      const Matrix outside =
          loads ? oracle::filled(type.component, type.shape, 0) : data.initial(result, i);
      Inputs inputs = {element_of(source, i)};
      if (!loads) inputs.push_back(element_of(result, i));
      i == 0 ? data.expect(result, accept(inside), inputs)
             : expect_outcomes(data, result, edge.outcomes(inside, outside), accept, inputs);
    }
  });
}

void plan_vector(Plan& plan, VectorType type, Cut cut) {
  const Region addend = plan.input_vectors("addend", type);
  const Region total =
      plan.vectors(plan.buffer("total", Access::Writable), "total", type, 1, kFirstOffset + 64);
  const Edge edge(plan, total, cut);
  plan.shader().interlocked_accumulate(total.buffer.bound, edge.offset(), plan.load_vector(addend));
  plan.data([=](Data& data) {
    const Accumulation sum = accumulation(data.random(), type.component, total.shape, 1);
    data.put(total, sum.start);
    data.put(addend, sum.addends.front());
    edge.leave_padding_open(data, total.buffer);
    expect_outcomes(data, total, edge.outcomes(exact_sum(sum.start, sum.addends), sum.start),
                    oracle::same_values, {element_of(total), element_of(addend)});
  });
}

ComponentType sum_type(ComponentType matrix) {
  if (is_native(matrix)) return matrix;
  return is_float(matrix) ? F16 : I32;
}

// A Thread matrix can be seen only through a product. Thread k multiplies it by the kth unit
// vector, which gives its column k.
void multiply_by_units(Plan& plan, const Region& weights, const kernel::Place& place,
                       const std::function<std::vector<Matrix>(const Matrix&)>& outcomes) {
  const ComponentType sums = sum_type(weights.type);
  const std::uint32_t k = weights.shape.columns;
  const Region units = plan.input_vectors("unit", {is_float(sums) ? sums : weights.type, k}, k);
  const Region bias = plan.input_vectors("bias", {sums, weights.shape.rows}, k);
  const Region result = plan.output_vectors("result", {sums, weights.shape.rows}, k);
  kernel::Builder& shader = plan.shader();
  const Expr mine = builtin(Builtin::GroupIndex);
  const Expr matrix = shader.load_matrix(
      "weights", {weights.type, weights.shape, MatrixUse::A, MatrixScope::Thread}, place);
  const Expr unit = plan.load_vector(units, mine);
  plan.store(result, shader.matvec("column", sums, matrix, unit, plan.load_vector(bias, mine)),
             mine);

  plan.data([=](Data& data) {
    const Matrix values = whole_numbers(data.random(), weights.type, weights.shape, 1, 7);
    const Matrix identity = oracle::matrix_of(
        units.type, units.shape, [](Coordinate at) { return at.row == at.column ? 1 : 0; });
    const Matrix added = whole_numbers(data.random(), sums, bias.shape, 1, 7);
    data.put(weights, values);
    data.put(units, identity);
    data.put(bias, added);
    std::vector<AcceptableMatrix> alternatives;
    for (const Matrix& loaded : outcomes(values)) {
      alternatives.push_back(
          exact_product({identity, transposed(loaded), sums, added}, data.latitude()));
    }
    data.expect_one_of(result, std::move(alternatives),
                       {row_for_column(weights), row_of(units), element_of(bias)});
  });
}

void plan_thread_load(Plan& plan, ComponentType type, Shape shape, MatrixLayout layout, Cut cut) {
  const Region weights = plan.input("weights", type, shape, {layout, kFirstOffset});
  const Matrix zeros = oracle::filled(type, shape, 0);
  kernel::Place place = weights.place();
  if (is_optimal(layout)) {
    plan.shader().need_bounds_checks();
    plan.view(weights.buffer, 0, kViewStart);
    return multiply_by_units(plan, weights, place,
                             [=](const Matrix&) { return std::vector{zeros}; });
  }
  const Edge edge(plan, weights, cut);
  place.offset = edge.offset();
  multiply_by_units(plan, weights, place,
                    [=](const Matrix& values) { return edge.outcomes(values, zeros); });
}

void plan_outer_product(Plan& plan, ComponentType type, Shape shape) {
  const Region left = plan.input_vectors("left", {F16, shape.rows});
  const Region right = plan.input_vectors("right", {F16, shape.columns});
  const Region total =
      plan.output("total", type, shape, {MatrixLayout::OuterProductOptimal, kFirstOffset});
  plan.shader().need_bounds_checks();
  plan.view(total.buffer, 0, kViewStart);
  const Expr a = plan.load_vector(left);
  plan.accumulate(total, plan.shader().outer_product("product", type, a, plan.load_vector(right)));
  plan.data([=](Data& data) {
    const Matrix start = whole_numbers(data.random(), type, shape, 1, 99);
    data.put(left, whole_numbers(data.random(), F16, left.shape, 1, 9));
    data.put(right, whole_numbers(data.random(), F16, right.shape, 1, 9));
    data.put(total, start);
    data.expect(total, same_bits(start), {element_of(total)});
  });
}

bool applies(Cut cut, ComponentType type, Shape shape, MatrixLayout layout) {
  // Only the device knows where an optimal layout keeps its elements.
  if (is_optimal(layout)) return cut == Cut::BeforeStart;
  if (cut == Cut::InsideElement) return size_of(type) == 8;
  return cut != Cut::BetweenLines ||
         (layout == MatrixLayout::RowMajor ? shape.rows : shape.columns) > 1;
}

void add_cuts(Cases& cases, const CaseBuilder& builder, const MatrixType& type, MatrixLayout layout,
              const GroupSizes& groups, const std::function<void(Plan&, Cut)>& plan_cut) {
  for (const CutText& text : kCuts) {
    if (!applies(text.cut, type.component, type.shape, layout)) continue;
    if (is_large(type.shape) && text.cut != Cut::AfterEnd && text.cut != Cut::LastElement) continue;
    cases.push_back(
        CaseBuilder(builder)
            .variant("cut", text.name)
            .purpose(std::string(text.purpose))
            .runs(groups, [plan_cut, cut = text.cut](Plan& plan) { plan_cut(plan, cut); }));
  }
}

void add_matrices(Cases& cases, Operation operation, const MatrixType& type, MatrixLayout layout,
                  Level level) {
  constexpr std::array kNames = {"load", "load_rw", "store", "interlocked_accumulate"};
  const std::string_view named = kNames.at(static_cast<std::size_t>(operation));
  const bool loads = operation == Operation::Load || operation == Operation::LoadRw;
  CaseBuilder builder =
      with_matrix({fmt::format("bounds.{}", named), loads ? "load" : named}, type);
  builder.with("layout", layout)
      .level(level)
      .checks({loads ? Rule::LoadBounds : Rule::StoreBounds});
  add_cuts(cases, builder, type, layout, groups_for(type.scope),
           [=](Plan& plan, Cut cut) { plan_matrices(plan, operation, type, layout, cut); });
}

void add_uniform_scopes(Cases& cases) {
  using enum Operation;
  constexpr std::array kOperations = {Load, LoadRw, Store, Accumulate};
  const auto add_generated = [&](Operation operation, ComponentType component, MatrixUse use,
                                 MatrixScope scope, Extent extent, MatrixLayout layout,
                                 Level level) {
    const MatrixUse legal = operation == Accumulate ? MatrixUse::Accumulator : use;
    const MatrixType type = matrix_type(component, legal, scope, extent);
    add_matrices(cases, operation, level == Level::Quick ? for_quick_level(type) : type, layout,
                 level);
  };
  // Where a view ends depends on a type's size alone, so the quick level crosses the sizes with all
  // else, and takes each size's types in turn.
  const std::array<std::vector<ComponentType>, 4> by_size = {
      {{I8, E4M3FN, U8, E5M2}, {F16, I16, BFloat16, U16}, {F32, I32, U32}, {F64, I64, U64}}};
  std::size_t turn = 0;
  for (const Operation operation : kOperations) {
    for (const std::vector<ComponentType>& types : by_size) {
      for (std::size_t i = 0; i < (operation == LoadRw ? 1 : 4); ++i) {
        ++turn;
        const std::size_t corner = operation == LoadRw ? turn : i;
        add_generated(operation, types[(i + turn / 16) % types.size()], kUses[turn % 3],
                      kUniformScopes[corner % 2], turn % 5 < 3 ? Extent::Odd : Extent::Oblong,
                      kPlainLayouts[corner / 2 % 2], Level::Quick);
      }
    }
    for (const auto& [component, use, scope, extent, layout] :
         pairwise(kComponentTypes, kUses, kUniformScopes, kExtents, kPlainLayouts)) {
      add_generated(operation, component, use, scope, extent, layout, Level::Full);
    }
    for (const MatrixType& type : hardware_matrices()) {
      if (operation == Accumulate && type.use != MatrixUse::Accumulator) continue;
      ++turn;
      const bool common = type.component == F32 || type.shape == Shape{16, 32};
      add_matrices(cases, operation, type, kPlainLayouts[turn % 2],
                   common && operation != LoadRw ? Level::Quick : Level::Full);
    }
    if (operation == Accumulate) continue;
    add_matrices(cases, operation, {F16, {16, 16}, MatrixUse::A, MatrixScope::Wave},
                 MatrixLayout::RowMajor, Level::Quick);
  }
}

void add_thread_scope(Cases& cases) {
  using enum MatrixLayout;
  const auto thread_draft = [](const char* prefix, const char* operation, ComponentType type) {
    return CaseBuilder(prefix, operation).with("type", type).note("scope", MatrixScope::Thread);
  };
  for (const auto& [component, layout] : {std::pair{F16, RowMajor},
                                          {F16, ColMajor},
                                          {F16, MulOptimal},
                                          {I8, RowMajor},
                                          {U8, ColMajor},
                                          {F32, RowMajor},
                                          {E4M3FN, RowMajor},
                                          {E5M2, MulOptimal}}) {
    const MatrixType type{component, {12, 20}};
    CaseBuilder builder = thread_draft("bounds.thread_load", "matvec_add", component);
    builder.with("shape", type.shape).with("layout", layout).checks({Rule::LoadBounds});
    add_cuts(cases, builder, type, layout, threads(type.shape.columns),
             [type, stored = layout](Plan& plan, Cut cut) {
               plan_thread_load(plan, type.component, type.shape, stored, cut);
             });
  }
  for (const ComponentType component : kComponentTypes) {
    if (!is_native(component)) continue;
    const VectorType type{component, is_unsigned(component) ? 7U : 74U};
    CaseBuilder builder =
        thread_draft("bounds.vector_accumulate", "interlocked_accumulate", component);
    builder.with("length", std::to_string(type.length)).checks({Rule::StoreBounds});
    add_cuts(cases, builder, {component, {1, type.length}}, RowMajor, threads(1),
             [=](Plan& plan, Cut cut) { plan_vector(plan, type, cut); });
  }
  for (const ComponentType component : {F16, F32}) {
    const MatrixType type{component, {8, 16}};
    CaseBuilder builder = thread_draft("bounds.outer_product", "interlocked_accumulate", component);
    add_cuts(cases, builder.with("shape", type.shape).checks({Rule::StoreBounds}), type,
             OuterProductOptimal, threads(1),
             [=](Plan& plan, Cut) { plan_outer_product(plan, component, type.shape); });
  }
}

void add_offered(Cases& cases, const Offer& offer) {
  std::size_t turn = 0;
  std::set<std::pair<Operation, std::uint32_t>> met;
  for (const MatrixType& type : offer.tiles) {
    for (const Operation operation : {Operation::Load, Operation::Store, Operation::Accumulate}) {
      if (operation == Operation::Accumulate && type.use != MatrixUse::Accumulator) continue;
      const bool is_new = met.emplace(operation, size_of(type.component)).second;
      add_matrices(cases, operation, type, kPlainLayouts[turn++ % 2],
                   is_new ? Level::Quick : Level::Full);
    }
  }
}

}  // namespace

Cases bounds_cases(const Offer& offer) {
  Cases cases;
  add_uniform_scopes(cases);
  add_thread_scope(cases);
  add_offered(cases, offer);
  return cases;
}

}  // namespace tilecheck::cases
