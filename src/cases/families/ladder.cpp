// For bringing up a driver. Each rung uses one operation that no earlier rung has used, so the
// first failure names what to write next.
#include "cases/families/family.h"
#include "cases/shaders/contention.h"
#include "cases/shaders/element_access.h"
#include "cases/shaders/products.h"
#include "cases/shaders/transfer.h"

namespace tilecheck::cases {
namespace {

using enum ComponentType;
using enum MatrixUse;
using enum MatrixScope;
using enum MatrixLayout;

class Ladder {
 public:
  Ladder(Cases& cases, ProductShape tile, Level level)
      : cases_(cases), tile_(tile), level_(level) {}

  CaseBuilder next(std::string_view rung, std::string_view operation, std::string purpose) {
    CaseBuilder builder(fmt::format("ladder.{}.{:02}_{}", name(tile_), ++rungs_, rung), operation);
    return builder.note("type", F16).level(level_).purpose(std::move(purpose));
  }

  void add(Case test) { cases_.push_back(std::move(test)); }

  // In one wave.
  void add(std::string_view operation, std::string purpose, Rule rule,
           std::function<void(Plan&)> plan) {
    add(next(operation, operation, std::move(purpose))
            .checks({rule})
            .runs(waves(1), std::move(plan)));
  }

  ProductShape tile() const { return tile_; }
  MatrixType a() const { return {F16, tile_.a(), A, Wave}; }
  MatrixType sum(ComponentType type = F16) const {
    return {type, tile_.accumulator(), Accumulator, Wave};
  }

 private:
  Cases& cases_;
  ProductShape tile_;
  Level level_;
  std::uint32_t rungs_ = 0;
};

// The result is the source, converted.
void expect_mapping(Plan& plan, const Region& source, const Region& result,
                    bool transposes = false) {
  plan.data([=](Data& data) {
    const Matrix values = distinct_values(data.random(), source.type, source.shape);
    data.put(source, values);
    data.expect(result, converted(transposes ? transposed(values) : values, result.type),
                {(transposes ? mirrored_element_of : element_of)(source, 0)});
  });
}

void plan_scalars(Plan& plan) {
  const Region source = plan.input_vectors("source", {F16, 4}, plan.group_size());
  const Region result = plan.output_vectors("result", {F16, 4}, source.shape.rows);
  const Expr mine = builtin(Builtin::GroupIndex);
  plan.store(result, plan.load_vector(source, mine), mine);
  expect_mapping(plan, source, result);
}

void plan_splat(Plan& plan, const MatrixType& type) {
  const Region result = plan.output("result", type.component, type.shape);
  plan.store(result, plan.shader().splat("filled", type, kernel::constant(type.component, 3)));
  plan.data([=](Data& data) {
    data.expect(result, same_bits(oracle::filled(result.type, result.shape, 3)), {});
  });
}

void add_transfers(Ladder& ladder) {
  const auto add = [&](std::string_view rung, const char* purpose, Transfer transfer) {
    transfer.alone = true;
    ladder.add(transfer_case(ladder.next(rung, "load_store", purpose), transfer));
  };
  const MatrixType a = ladder.a();
  add("load", "A matrix is loaded from a read-only buffer.", {a});
  add("load_rw", "A matrix is loaded from a writable buffer.", {a, Memory::RwBuffer});
  add("load_col_major", "A matrix is loaded by columns.", {.type = a, .source = {ColMajor}});
  add("store_col_major", "A matrix is stored by columns.", {.type = a, .destination = {ColMajor}});
  add("load_b", "A B matrix is loaded and stored.", {{F16, ladder.tile().b(), B, Wave}});
  add("load_accumulator", "An accumulator is loaded and stored.", {ladder.sum()});
  add("load_group_shared", "A matrix is loaded from a group-shared array.",
      {a, Memory::GroupShared});
  add("store_group_shared", "A matrix is stored to a group-shared array.",
      {.type = a, .to = Memory::GroupShared});
}

void plan_length(Plan& plan, const MatrixType& type) {
  const Region source = plan.input("source", type.component, type.shape);
  const Region lengths = plan.output("lengths", U32, {1, plan.group_size()});
  const Expr length = plan.shader().length("count", plan.load(source, type.use, type.scope));
  plan.shader().store(lengths.buffer.bound,
                      lengths.offset_parameter + builtin(Builtin::GroupIndex) * 4, length);
  plan.data([=](Data& data) {
    // A length that is never written must not count.
    data.put(lengths, oracle::filled(U32, lengths.shape, 0));
    data.leave_open(lengths.buffer, lengths.first.offset,
                    end_address(U32, lengths.first, lengths.shape));
    data.relate(lengths.buffer, Rule::Length, [=](ByteSpan bytes) {
      std::uint64_t total = 0;
      for (const oracle::Bits each : read_matrix(bytes, lengths.first, U32, lengths.shape).bits)
        total += each;
      std::vector<oracle::Difference> violations;
      if (total >= type.shape.elements()) return violations;
      violations.push_back(
          {"their sum", fmt::format("at least {}", type.shape.elements()), std::to_string(total)});
      return violations;
    });
  });
}

void plan_coordinates(Plan& plan, const MatrixType& type) {
  const Region source = plan.input("source", type.component, type.shape);
  const Region marks = plan.output("marks", U32, type.shape);
  kernel::Builder& shader = plan.shader();
  const Expr matrix = plan.load(source, type.use, type.scope);
  shader.loop("i", 0, shader.length("count", matrix), 1, [&](const Expr& i) {
    const Expr at = shader.get_coordinate("at", matrix, i);
    shader.store(
        marks.buffer.bound,
        marks.offset_parameter + element(at, 0) * marks.stride_parameter + element(at, 1) * 4, 1);
  });
  plan.data(
      [=](Data& data) { data.expect(marks, same_bits(oracle::filled(U32, marks.shape, 1)), {}); });
}

void add_elements(Ladder& ladder) {
  const MatrixType a = ladder.a();
  ladder.add("length", "Each thread reports its length.", Rule::Length,
             [=](Plan& plan) { plan_length(plan, a); });
  ladder.add("get_coordinate", "Threads mark the coordinates of their elements.",
             Rule::GetCoordinate, [=](Plan& plan) { plan_coordinates(plan, a); });
  ladder.add("get", "Threads read their elements.", Rule::Get,
             [=](Plan& plan) { plan_get(plan, {a}); });
  ladder.add("set", "Threads replace their elements.", Rule::Set,
             [=](Plan& plan) { plan_set(plan, {a}); });
}

void add_casts(Ladder& ladder) {
  const auto add = [&](std::string_view rung, const char* purpose, const MatrixType& from,
                       ComponentType type, MatrixUse use, bool transposes) {
    ladder.add(
        ladder.next(rung, "cast", purpose)
            .checks({transposes ? Rule::CastTranspose : Rule::Cast})
            .runs(waves(1), [=](Plan& plan) {
              const Region source = plan.input("source", from.component, from.shape);
              const Region result =
                  plan.output("result", type, transposes ? from.shape.transposed() : from.shape);
              const Expr matrix = plan.load(source, from.use, from.scope);
              plan.store(result, plan.shader().cast("changed", matrix, type, use, transposes));
              expect_mapping(plan, source, result, transposes);
            }));
  };
  add("cast_type", "An F16 accumulator becomes an F32 one.", ladder.sum(), F32, Accumulator, false);
  add("cast_use", "An accumulator becomes an A matrix.", ladder.sum(), F16, A, false);
  add("cast_transpose", "An A matrix becomes its transpose, for use B.", ladder.a(), F16, B, true);
}

void plan_accumulate(Plan& plan, Shape shape) {
  const Region start = plan.input("start", F16, shape);
  const Region addend = plan.input("addend", F16, shape);
  const Region result = plan.output("result", F16, shape);
  const Expr sum = plan.load(start, Accumulator, Wave);
  plan.shader().accumulate(sum, plan.load(addend, A, Wave));
  plan.store(result, sum);
  plan.data([=](Data& data) {
    const Accumulation terms = accumulation(data.random(), F16, shape, 1);
    data.put(start, terms.start);
    data.put(addend, terms.addends.front());
    data.expect(result, same_values(exact_sum(terms.start, terms.addends)),
                {element_of(start), element_of(addend)});
  });
}

void plan_accumulator_layout(Plan& plan) {
  const Region answer = plan.output("answer", U32, {1, 1});
  plan.shader().store(answer.buffer.bound, answer.offset_parameter,
                      plan.shader().accumulator_layout("use"));
  plan.data([=](Data& data) {
    data.expect(answer, oracle::uniformly(U32, answer.shape, {.low = 0, .high = 1}), {});
  });
}

template <typename Product>
void add_product(Ladder& ladder, CaseBuilder builder, Rule rule, GroupSizes groups,
                 const Product& product) {
  ladder.add(builder.checks({rule}).runs(
      std::move(groups), [=](Plan& plan) { plan_product(plan, product, exact_samples()); }));
}

void add_wave_arithmetic(Ladder& ladder) {
  MatrixProduct product{
      .types = {F16, F16, F16}, .shape = ladder.tile(), .accumulates = false, .samples = 1};
  add_product(ladder, ladder.next("multiply", "multiply", "Two matrices are multiplied."),
              Rule::Multiply, waves(1), product);
  product.accumulates = true;
  add_product(ladder,
              ladder.next("multiply_accumulate", "multiply_accumulate",
                          "A product is added to an accumulator."),
              Rule::MultiplyAccumulate, waves(1), product);
  ladder.add("accumulate", "An A matrix is added to an accumulator.", Rule::Accumulate,
             [shape = ladder.tile().accumulator()](Plan& plan) { plan_accumulate(plan, shape); });
  ladder.add(
      ladder.next("accumulator_layout", "accumulator_layout", "A thread asks for the layout.")
          .checks({Rule::AccumulatorLayout})
          .runs(threads(1), plan_accumulator_layout));
}

void add_atomic(Ladder& ladder, std::string_view rung, const char* purpose,
                const Contention& contention) {
  ladder.add(contention_case(ladder.next(rung, "interlocked_accumulate", purpose), contention));
}

void add_group_scope(Ladder& ladder) {
  const Transfer transfer{.type = {F16, ladder.tile().a(), A, ThreadGroup}, .alone = true};
  ladder.add(transfer_case(
      ladder.next("group_load_store", "load_store", "A whole group loads and stores a matrix."),
      transfer));
  add_product(
      ladder, ladder.next("group_multiply", "multiply_accumulate", "A whole group multiplies."),
      Rule::MultiplyAccumulate, any_group(),
      MatrixProduct{
          .scope = ThreadGroup, .types = {F16, F16, F16}, .shape = ladder.tile(), .samples = 1});
}

void plan_convert(Plan& plan, std::uint32_t length) {
  const Region source = plan.input_vectors("source", {F16, length});
  const Region result = plan.output_vectors("result", {F32, length});
  plan.store(result, plan.shader().convert("widened", F32, plan.load_vector(source)));
  expect_mapping(plan, source, result);
}

void add_thread_scope(Ladder& ladder) {
  const Shape shape = ladder.tile().a();
  const auto add = [&](std::string_view rung, const char* purpose, Rule rule,
                       const VectorProduct& product) {
    add_product(ladder, ladder.next(rung, product.bias ? "matvec_add" : "matvec", purpose), rule,
                threads(1), product);
  };
  add("matvec", "A thread multiplies a matrix by a vector.", Rule::MatVec, {.shape = shape});
  add("matvec_bias", "A bias is added to the product.", Rule::MatVecBias,
      {.shape = shape, .bias = Bias{F16}});
  add("mul_optimal", "The matrix is first converted to MulOptimal.", Rule::LayoutConversion,
      {.shape = shape, .layout = MulOptimal});
  add("matvec_packed", "The vector is packed I8.", Rule::Interpretation,
      {.types = {I8, I8, I32}, .shape = shape, .bias = Bias{I32}});
  ladder.add(ladder.next("convert", "convert", "An F16 vector becomes an F32 one.")
                 .checks({Rule::Convert})
                 .runs(threads(1), [=](Plan& plan) { plan_convert(plan, shape.columns); }));
  add_atomic(ladder, "accumulate_vector", "A thread adds a vector to a buffer.",
             {Addend::Vector, {F16, {1, shape.columns}, Accumulator, Thread}});
  add_product(
      ladder,
      ladder.next("outer_product", "outer_product", "An outer product is added to a buffer."),
      Rule::OuterProduct, threads(1), OuterProduct{.shape = shape});
}

// Rungs keep their numbers, so a new one goes at the end.
void climb(Ladder ladder) {
  ladder.add("scalars", "Threads copy values, with no LinAlg operation.", Rule::LoadBuffer,
             plan_scalars);
  ladder.add("splat", "A constant matrix is stored.", Rule::Splat,
             [a = ladder.a()](Plan& plan) { plan_splat(plan, a); });
  add_transfers(ladder);
  add_elements(ladder);
  add_casts(ladder);
  add_wave_arithmetic(ladder);
  add_atomic(ladder, "accumulate_buffer", "A wave adds a matrix to a buffer.",
             {.type = ladder.sum(F32)});
  add_atomic(ladder, "accumulate_group_shared", "A wave adds a matrix to a group-shared array.",
             {.type = ladder.sum(F32), .destination = Memory::GroupShared});
  add_group_scope(ladder);
  add_thread_scope(ladder);
}

}  // namespace

Cases ladder_cases() {
  Cases cases;
  climb({cases, {16, 16, 16}, Level::Quick});
  climb({cases, {8, 16, 16}, Level::Full});
  climb({cases, {8, 8, 8}, Level::Full});
  return cases;
}

}  // namespace tilecheck::cases
