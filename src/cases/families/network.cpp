// A two-layer network with ReLU: its inference, and one step of its gradient. The values are whole
// numbers, so small that every sum is exact in F16 whatever the seed. Matrix hardware may still
// miss it by a little, so what one product hands to the next is rounded to whole numbers again.
#include <algorithm>

#include "cases/data/operands.h"
#include "cases/families/family.h"
#include "cases/shaders/instances.h"

namespace tilecheck::cases {
namespace {

using enum ComponentType;
using enum MatrixScope;
using enum MatrixUse;
using kernel::constant;
using oracle::exact_product;
using oracle::filled;
using oracle::matrix_of;

enum class Task : std::uint8_t { Inference, Gradient };

constexpr std::int64_t kLargestInput = 2;
constexpr std::int64_t kLargestBias = 4;
constexpr double kNoLimit = 2048;

Matrix drawn(Data& data, const Region& region, std::int64_t most, std::uint32_t index = 0) {
  Matrix values = whole_numbers(data.random(), region.type, region.shape, -most, most);
  data.put(region, values, index);
  return values;
}

Matrix clamped(const Matrix& matrix, const Number& low, const Number& high) {
  return matrix_of(matrix.type, matrix.shape,
                   [&](Coordinate at) { return std::clamp(matrix.at(at), low, high); });
}

Expr like(const Expr& value, double number) {
  const auto* vector = std::get_if<VectorType>(&value.type());
  return vector != nullptr ? broadcast(constant(vector->component, number), vector->length)
                           : constant(std::get<ComponentType>(value.type()), number);
}

// The nearest whole number from `low` to `high`.
Expr clamped(const Expr& value, double low, double high) {
  Expr inside = minimum(maximum(value, like(value, low)), like(value, high));
  const auto* vector = std::get_if<VectorType>(&value.type());
  const ComponentType type =
      vector != nullptr ? vector->component : std::get<ComponentType>(value.type());
  if (!is_float(type)) return inside;
  return native_cast(type, native_cast(I32, inside + like(value, 0.5 - low))) + like(value, low);
}

// A row of `inputs` for each thread.
oracle::Product layer(const Matrix& inputs, const Matrix& weights, const Matrix& bias) {
  return {inputs, transposed(weights), bias.type, repeated(bias, inputs.shape.rows)};
}

// One below the other.
void append_rows(Matrix& matrix, const Matrix& rows) {
  matrix.shape = {matrix.shape.rows + rows.shape.rows, rows.shape.columns};
  matrix.bits.insert(matrix.bits.end(), rows.bits.begin(), rows.bits.end());
}

// Each thread takes one sample through the network.
class PerThread {
 public:
  static constexpr std::uint32_t kThreads = 24;
  static constexpr std::uint32_t kSamples = 2 * kThreads;
  static constexpr std::uint32_t kInputs = 16;
  static constexpr std::uint32_t kHidden = 32;
  static constexpr std::uint32_t kOutputs = 8;

  PerThread(Plan& plan, ComponentType weights, MatrixLayout layout)
      : quantised_(weights == I8),
        sum_(quantised_ ? I32 : F16),
        x_(plan.input_vectors("x", {quantised_ ? I8 : F16, kInputs}, kSamples)),
        w1_(plan.input("w1", weights, {kHidden, kInputs}, {layout})),
        b1_(plan.input_vectors("b1", {sum_, kHidden})),
        w2_(plan.input("w2", weights, {kOutputs, kHidden}, {layout})),
        b2_(plan.input_vectors("b2", {sum_, kOutputs})),
        y_(plan.output_vectors("y", {sum_, kOutputs}, kSamples)) {}

  void plan(Plan& plan, Task task) const {
    kernel::Builder& shader = plan.shader();
    const auto apply = [&](const char* name, const Region& weights, const Expr& in,
                           const Region& bias) {
      return shader.matvec(name, sum_, plan.load(weights, A, Thread), in,
                           kernel::VectorRef{bias.buffer.bound, bias.vector_offset(), bias.type});
    };
    const Expr x = plan.load_vector(x_, instance_index(Thread));
    Expr h = shader.declare("h", clamped(apply("sums", w1_, x, b1_), 0, kNoLimit));
    if (quantised_) h = shader.convert("narrowed", I8, h);
    const Expr y = apply("y", w2_, h, b2_);
    plan.store(y_, y, instance_index(Thread));
    plan.dispatch(kSamples / kThreads);
    plan.data([*this](Data& data) { put_inputs(data); });
    if (task == Task::Gradient) plan_gradient(plan, x, h, y);
  }

 private:
  struct Activations {
    Matrix x;
    Matrix h;
    oracle::Product y;
  };

  Activations forward(const Data& data) const {
    Matrix x = data.initial(x_);
    Matrix h = clamped(exact_product(layer(x, data.initial(w1_), data.initial(b1_))), 0, kNoLimit);
    if (quantised_) h = converted_uniquely(h, I8);
    oracle::Product y = layer(h, data.initial(w2_), data.initial(b2_));
    return {std::move(x), std::move(h), std::move(y)};
  }

  void put_inputs(Data& data) const {
    // Some of the quantised network's hidden values saturate.
    drawn(data, x_, quantised_ ? 9 : kLargestInput);
    for (const Region& weights : {w1_, w2_}) drawn(data, weights, quantised_ ? 9 : 1);
    for (const Region& bias : {b1_, b2_}) drawn(data, bias, kLargestBias);
    data.expect(y_, exact_product(forward(data).y, data.latitude()),
                {row_of(x_), row_for_column(w2_), column_of(b2_), all_of(b1_), all_of(w1_)},
                {.rule = Rule::MatVecBias});
  }

  // Of the Huber loss, whose derivative is the error, clamped.
  void plan_gradient(Plan& plan, const Expr& x, const Expr& h, const Expr& y) const {
    constexpr Arrangement kOptimal{MatrixLayout::OuterProductOptimal};
    const Region target = plan.input_vectors("target", {F16, kOutputs}, kSamples);
    const Region dw1 = plan.output("dw1", F16, w1_.shape, kOptimal);
    const Region db1 = plan.output_vectors("db1", {F16, kHidden});
    const Region dw2 = plan.output("dw2", F16, w2_.shape, kOptimal);
    const Region db2 = plan.output_vectors("db2", {F16, kOutputs});

    kernel::Builder& shader = plan.shader();
    const Expr wanted = plan.load_vector(target, instance_index(Thread));
    const Expr d2 = shader.declare("d2", clamped(y - wanted, -1, 1));
    kernel::Place turned = w2_.place();
    turned.layout =
        is_optimal(w2_.layout) ? MatrixLayout::MulOptimalTranspose : MatrixLayout::ColMajor;
    const Expr back =
        shader.load_matrix("w2_back", {F16, w2_.shape.transposed(), A, Thread}, turned);
    const Expr passed_back =
        clamped(shader.matvec("back", F16, back, d2), -1.0 * kOutputs, kOutputs);
    const Expr d1 = shader.declare("d1", passed_back * clamped(h, 0, 1));
    plan.accumulate(dw2, shader.outer_product("g2", F16, d2, h));
    plan.accumulate(db2, d2);
    plan.accumulate(dw1, shader.outer_product("g1", F16, d1, x));
    plan.accumulate(db1, d1);

    plan.data([=, *this](Data& data) {
      const Activations at = forward(data);
      const Matrix outputs = exact_product(at.y);
      const Matrix targets = drawn(data, target, kLargestBias);
      const Matrix errors =
          clamped(matrix_of(F16, targets.shape,
                            [&](Coordinate i) { return outputs.at(i) - targets.at(i); }),
                  -1, 1);
      const Matrix passed = exact_product({errors, data.initial(w2_), F16});
      const Matrix hidden_errors = matrix_of(F16, passed.shape, [&](Coordinate i) {
        return at.h.at(i).is_zero() ? Number() : passed.at(i);
      });
      const auto expect = [&](const Region& region, const Matrix& a, const Matrix& b, Rule rule) {
        data.expect(region,
                    exact_product({a, b, F16, drawn(data, region, kLargestBias)}, data.latitude()),
                    {element_of(region), all_of(b1_), all_of(b2_), all_of(w1_), all_of(w2_),
                     all_of(x_), all_of(target)},
                    {.rule = rule});
      };
      // These sums are no products, so no matrix hardware excuses an error in them.
      const Matrix ones = filled(U8, {1, kSamples}, 1);
      expect(dw2, transposed(errors), at.h, Rule::OuterProduct);
      expect(db2, ones, errors, Rule::AccumulateVector);
      expect(dw1, transposed(hidden_errors), at.x, Rule::OuterProduct);
      expect(db1, ones, hidden_errors, Rule::AccumulateVector);
    });
  }

  bool quantised_;
  ComponentType sum_;
  Region x_;
  Region w1_;
  Region b1_;
  Region w2_;
  Region b2_;
  Region y_;
};

// Each wave or group takes a batch of samples through it, as the rows of a matrix. The gradient is
// that of the second layer.
void plan_batches(Plan& plan, MatrixScope scope, Shape tile, Task task) {
  constexpr std::uint32_t kBatches = 6;
  const Arrangement batches{.count = kBatches};
  const Region x = plan.input("x", F16, tile, batches);
  const Region w1 = plan.input("w1", F16, tile, {MatrixLayout::ColMajor});
  const Region w2 = plan.input("w2", F16, tile);
  const Region bias = plan.input("bias", F32, tile, batches);
  const Region y = plan.output("y", F32, tile, batches);
  std::optional<Region> dw2;
  if (task == Task::Gradient) dw2 = plan.output("dw2", F32, tile);

  kernel::Builder& shader = plan.shader();
  const auto clamp_elements = [&](const Expr& matrix, double low, double high) {
    shader.loop("i", 0, shader.length("count", matrix), 1, [&](const Expr& i) {
      shader.set(matrix, i, clamped(shader.get("element", matrix, i), low, high));
    });
  };
  for_each_instance(plan, scope, kBatches, [&](const Expr& batch) {
    const Expr inputs = plan.load(x, A, scope, batch);
    const Expr h = shader.multiply("h", F32, inputs, plan.load(w1, B, scope));
    clamp_elements(h, 0, kNoLimit);
    const Expr out = plan.load(bias, Accumulator, scope, batch);
    const Expr narrowed = shader.cast("narrowed", h, F16, A);
    shader.multiply_accumulate(out, narrowed, plan.load(w2, B, scope));
    plan.store(y, out, batch);
    if (!dw2) return;
    clamp_elements(out, -1, 1);
    const Expr turned = shader.cast("turned", h, F16, A, true);
    plan.accumulate(*dw2, shader.multiply("step", F32, turned, shader.cast("errors", out, F16, B)));
  });

  plan.data([=](Data& data) {
    const Matrix first = drawn(data, w1, 1);
    const Matrix second = drawn(data, w2, 1);
    Matrix activations{F16};
    Matrix errors{F16};
    for (std::uint32_t batch = 0; batch < kBatches; ++batch) {
      const Matrix h = clamped(exact_product({drawn(data, x, 1, batch), first, F16}), 0, kNoLimit);
      const oracle::Product out{h, second, F32, drawn(data, bias, kLargestBias, batch)};
      data.expect(y, exact_product(out, data.latitude()),
                  {row_of(x, batch), column_of(w2), element_of(bias, batch), all_of(w1)},
                  {batch, "", Rule::MultiplyAccumulate});
      append_rows(activations, h);
      append_rows(errors, retyped(clamped(exact_product(out), -1, 1), F16));
    }
    if (!dw2) return;
    const Inputs inputs = with_each({element_of(*dw2), column_of(w2), all_of(w1)}, column_of, bias);
    const oracle::Product steps{transposed(activations), errors, F32,
                                drawn(data, *dw2, kLargestBias)};
    data.expect(*dw2, exact_product(steps, data.latitude()), with_each(inputs, all_of, x));
  });
}

CaseBuilder builder_of(Task task, MatrixScope scope, ComponentType type) {
  const char* operation = task == Task::Inference ? "inference" : "gradient";
  CaseBuilder builder(fmt::format("application.{}", operation), operation);
  builder.purpose(
      fmt::format("Each {} takes its samples through a two-layer network{}.", name(scope),
                  task == Task::Inference ? "" : ", and adds to the weights' gradients"));
  return builder.with("scope", scope).with("type", type);
}

Case per_thread(Task task, ComponentType weights, MatrixLayout layout) {
  CaseBuilder builder = builder_of(task, Thread, weights).with("layout", layout);
  if (task == Task::Gradient) builder.checks({Rule::OuterProduct, Rule::AccumulateVector});
  return builder.checks({Rule::MatVecBias}).runs(threads(PerThread::kThreads), [=](Plan& plan) {
    PerThread(plan, weights, layout).plan(plan, task);
  });
}

Case batched(Task task, MatrixScope scope, Shape tile) {
  CaseBuilder builder = builder_of(task, scope, F16).with("shape", tile);
  if (task == Task::Gradient) builder.checks({Rule::AccumulateBuffer, Rule::CastTranspose});
  builder.checks({Rule::MultiplyAccumulate, Rule::Cast, Rule::Set, scope_rule(scope)});
  return builder.runs(instance_groups(scope),
                      [=](Plan& plan) { plan_batches(plan, scope, tile, task); });
}

}  // namespace

Cases network_cases() {
  Cases cases;
  for (const Task task : {Task::Inference, Task::Gradient}) {
    for (const MatrixLayout layout : {MatrixLayout::RowMajor, MatrixLayout::MulOptimal}) {
      cases.push_back(per_thread(task, F16, layout));
      if (task == Task::Inference) cases.push_back(per_thread(task, I8, layout));
    }
    for (const MatrixScope scope : kUniformScopes) {
      cases.push_back(batched(task, scope, {16, 16}));
      cases.push_back(batched(task, scope, scope == Wave ? Shape{8, 8} : Shape{32, 32}));
    }
  }
  return cases;
}

}  // namespace tilecheck::cases
