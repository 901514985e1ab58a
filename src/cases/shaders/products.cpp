#include "cases/shaders/products.h"

#include "cases/data/edges.h"
#include "cases/families/family.h"
#include "cases/shaders/instances.h"
#include "oracle/aligned.h"
#include "support/ids.h"

#include <algorithm>

namespace tilecheck::cases {
namespace {

using enum MatrixUse;

std::string name(const ProductLayouts& layouts) {
  const auto brief = [](MatrixLayout layout) { return name(layout).substr(0, 3); };
  return fmt::format("{}_{}_{}", brief(layouts.a), brief(layouts.b), brief(layouts.accumulator));
}

std::string bias_name(const std::optional<Bias>& bias) {
  if (!bias) return "no_bias";
  return fmt::format("{}_{}", name(bias->type), bias->form == BiasForm::Vector ? "bias" : "ref");
}

CaseBuilder start(std::string_view prefix, std::string_view operation, std::optional<Rule> rule) {
  CaseBuilder builder(prefix, operation);
  if (rule) builder.checks({*rule});
  return builder;
}

ComponentType stored_input(const VectorProduct& product) {
  return product.converted_from.value_or(product.types.input);
}

// The type in which the input meets the matrix. Integers of one size meet as they are.
ComponentType multiplied_input(const VectorProduct& product) {
  const auto [input, matrix, result] = product.types;
  const bool integers = !is_float(input) && !is_float(matrix);
  return integers && size_of(input) == size_of(matrix) ? input : matrix;
}

// Whether the input is rounded and saturated on its way, with one legal outcome. Under
// EMULATED_INPUTS only a Convert is sure to do that.
bool narrows_input(const VectorProduct& product, const Allowances& allowances) {
  const ComponentType stored = stored_input(product);
  const ComponentType multiplied = multiplied_input(product);
  const bool defined = product.converted_from || (is_float(stored) && size_of(multiplied) == 1 &&
                                                  !allowances.emulated_inputs);
  return defined && !is_float(multiplied) && !is_float(product.types.result) &&
         oracle::precision(stored) > oracle::precision(multiplied);
}

// The vectors of a group are the rows of A, and the matrix is B, transposed.
OperandRequest request_of(const VectorProduct& product, bool narrows) {
  OperandRequest request{{stored_input(product), product.types.matrix, product.types.result},
                         {product.threads, product.shape.columns, product.shape.rows}};
  if (product.bias) request.addend = product.bias->type;
  if (narrows) request.types.a = multiplied_input(product);
  if (request.types.a != multiplied_input(product)) request.a_also_in = multiplied_input(product);
  return request;
}

// A wide vector reaches matrix hardware if it is narrowed, so it is judged in the narrow type.
OperandRequest as_multiplied(OperandRequest request) {
  const auto [a, b, result] = request.types;
  if (request.a_also_in && is_float(a) && !oracle::alignment_bits(a, b, result) &&
      oracle::alignment_bits(*request.a_also_in, b, result)) {
    std::swap(request.types.a, *request.a_also_in);
  }
  return request;
}

// A float bias for an integer result has fractions too.
Matrix stored_bias(Random& random, const Matrix& bias, ComponentType result) {
  if (is_float(result) || !is_float(bias.type)) return bias;
  return unconverted(random, retyped(bias, result), bias.type);
}

}  // namespace

Sampler exact_samples(Style first) {
  return [first](Data& data, const OperandRequest& request, std::uint32_t index) {
    const Style style = kStyles[(index_of(first) + index) % kStyles.size()];
    Sample sample{exact_operands(data.random(), as_multiplied(request), style, data.latitude())};
    sample.result = exact_product(sample.operands, data.latitude());
    Matrix& a = sample.operands.a;
    if (a.type != request.types.a) a = retyped(a, request.types.a);
    sample.label = name(style);
    return sample;
  };
}

CaseBuilder builder_of(std::string_view prefix, const MatrixProduct& product,
                       std::optional<Rule> rule) {
  const auto [a, b, accumulator] = product.types;
  CaseBuilder builder =
      start(prefix, product.accumulates ? "multiply_accumulate" : "multiply", rule);
  builder.with("scope", product.scope).with("types", product.types).with("shape", product.shape);
  builder.with("addend", product.accumulates ? "add" : "new")
      .with("layouts", name(product.layouts));
  builder.note("type", a).note("b", b).note("result", accumulator);
  builder.checks(
      {product.accumulates ? Rule::MultiplyAccumulate : Rule::Multiply, scope_rule(product.scope)});
  const std::uint32_t k = product.shape.k;
  if (k == min_k(product.scope) || k == max_k(product.scope)) builder.checks({Rule::Dimensions});
  if (product.stores_operands) builder.checks({Rule::MatrixIsValue});
  return builder;
}

CaseBuilder builder_of(std::string_view prefix, const VectorProduct& product,
                       std::optional<Rule> rule) {
  const auto [input, matrix, result] = product.types;
  CaseBuilder builder = start(prefix, product.bias ? "matvec_add" : "matvec", rule);
  builder.with("types", caps::ProductTypes{input, matrix, result});
  if (product.converted_from) {
    builder.with("converted", fmt::format("from_{}", name(*product.converted_from)));
  }
  builder.with("shape", product.shape).with("layout", product.layout);
  builder.with("bias", bias_name(product.bias))
      .with("threads", fmt::format("t{}", product.threads));
  builder.note("scope", MatrixScope::Thread).note("type", matrix);
  builder.note("input", input).note("result", result);

  if (product.bias) builder.checks({Rule::MatVecBias});
  builder.checks({Rule::MatVec, Rule::ThreadLayouts});
  if (!is_native(input)) builder.checks({Rule::Interpretation, Rule::Packing});
  if (is_optimal(product.layout)) builder.checks({Rule::LayoutConversion});
  if (is_transposed(product.layout)) builder.checks({Rule::TransposedLayouts});
  if (is_fp8(matrix)) builder.checks({Rule::Fp8Formats, Rule::Fp8Emulation});
  if (product.converted_from) builder.checks({Rule::Convert});
  if (input == ComponentType::F32 && matrix == ComponentType::I8)
    builder.checks({Rule::NarrowToI8});
  return builder;
}

CaseBuilder builder_of(std::string_view prefix, const OuterProduct& product,
                       std::optional<Rule> rule) {
  CaseBuilder builder = start(prefix, "outer_product", rule);
  builder.with("types", fmt::format("{}_{}", name(product.input), name(product.result)));
  builder.with("shape", product.shape).with("threads", fmt::format("t{}", product.threads));
  builder.variant("groups", fmt::format("g{}", product.groups));
  builder.note("scope", MatrixScope::Thread).note("type", product.input);
  builder.note("result", product.result);
  return builder.checks({Rule::OuterProduct, Rule::AccumulateThread, Rule::LayoutConversion});
}

void plan_product(Plan& plan, const MatrixProduct& product, const Sampler& sampler) {
  const auto& [scope, types, shape, accumulates, layouts, samples, stores_operands] = product;
  // Offsets and strides all differ, so that one operand's cannot stand for another's.
  const Arrangement of_a{layouts.a, 128, 16, samples};
  const Arrangement of_b{layouts.b, 384, 0, samples};
  const Region a = plan.input("a", types.a, shape.a(), of_a);
  const Region b = plan.input("b", types.b, shape.b(), of_b);
  const Region result = plan.output("result", types.accumulator, shape.accumulator(),
                                    {layouts.accumulator, 256, 32, samples});
  std::optional<Region> addend;
  if (accumulates) {
    addend = plan.input("addend", result.type, result.shape, {layouts.accumulator, 0, 48, samples});
  }
  std::vector<Region> copies;
  if (stores_operands) {
    copies = {plan.output("a_after", a.type, a.shape, of_a),
              plan.output("b_after", b.type, b.shape, of_b)};
  }

  for_each_instance(plan, product.scope, samples, [&](const Expr& index) {
    kernel::Builder& shader = plan.shader();
    const std::array operands = {plan.load(a, A, product.scope, index),
                                 plan.load(b, B, product.scope, index)};
    const Expr sum = addend ? plan.load(*addend, Accumulator, product.scope, index)
                            : shader.multiply("product", result.type, operands[0], operands[1]);
    if (addend) shader.multiply_accumulate(sum, operands[0], operands[1]);
    plan.store(result, sum, index);
    for (std::size_t i = 0; i < copies.size(); ++i) plan.store(copies[i], operands[i], index);
  });

  OperandRequest request{types, shape};
  if (addend) request.addend = addend->type;
  plan.data([=](Data& data) {
    for (std::uint32_t index = 0; index < product.samples; ++index) {
      Sample sample = sampler(data, request, index);
      data.put(a, sample.operands.a, index);
      data.put(b, sample.operands.b, index);
      if (addend) data.put(*addend, *sample.operands.addend, index);
      Inputs inputs = {row_of(a, index), column_of(b, index)};
      if (addend) inputs.push_back(element_of(*addend, index));
      data.expect(result, std::move(sample.result), std::move(inputs),
                  {index, sample.label, sample.rule, sample.label});
      if (copies.empty()) continue;
      data.expect(copies[0], same_bits(sample.operands.a), {element_of(a, index)},
                  {index, "", Rule::MatrixIsValue});
      data.expect(copies[1], same_bits(sample.operands.b), {element_of(b, index)},
                  {index, "", Rule::MatrixIsValue});
    }
  });
}

void plan_product(Plan& plan, const VectorProduct& product, const Sampler& sampler) {
  const auto [m, k] = product.shape;
  const std::uint32_t threads = product.threads;
  const std::uint32_t count = threads * product.samples;
  const Region matrix = plan.input(
      "weights", product.types.matrix, product.shape,
      {product.layout, 256, k % 8 == 0 ? 0U : 16U, product.samples, product.host_layout});
  const Region input = plan.input_vectors("vectors", {stored_input(product), k}, count);
  const Region result = plan.output_vectors("result", {product.types.result, m}, count);
  std::optional<Region> bias;
  if (product.bias) {
    bias = plan.vectors(plan.buffer("bias", Access::ReadOnly), "bias", {product.bias->type, m},
                        count, 64);
  }

  kernel::Builder& shader = plan.shader();
  const Expr thread = instance_index(MatrixScope::Thread);
  const Expr weights = plan.load(matrix, A, MatrixScope::Thread, builtin(Builtin::GroupId));
  Expr vector = plan.load_vector(input, thread);
  if (product.converted_from) vector = shader.convert("converted", product.types.input, vector);
  kernel::Bias added;
  if (bias && product.bias->form == BiasForm::Vector) {
    added = plan.load_vector(*bias, thread);
  } else if (bias) {
    added = kernel::VectorRef{bias->buffer.bound, bias->vector_offset(thread), bias->type};
  }
  plan.store(result, shader.matvec("product", result.type, weights, vector, added), thread);
  plan.dispatch(product.samples);

  plan.data([=](Data& data) {
    const bool narrows = narrows_input(product, data.allowances());
    // A packed vector is padded with zeros, which hide whatever a row is padded with, but for a
    // NaN.
    if (k % elements_per_scalar(product.types.input) != 0 && is_float(matrix.type) &&
        !is_optimal(matrix.layout)) {
      std::ranges::fill(data.bytes(matrix.buffer), 0xff);
    }
    for (std::uint32_t index = 0; index < product.samples; ++index) {
      Sample sample = sampler(data, request_of(product, narrows), index);
      const oracle::Product& operands = sample.operands;
      const auto of_group = [&](const Region& region) {
        return region.rows(index * threads, threads);
      };
      data.put(matrix, transposed(operands.b), index);
      data.put(of_group(input),
               narrows ? unconverted(data.random(), operands.a, input.type) : operands.a);
      Inputs inputs = {row_for_column(matrix, index), row_of(of_group(input))};
      if (bias) {
        data.put(of_group(*bias), stored_bias(data.random(), *operands.addend, result.type));
        inputs.push_back(element_of(of_group(*bias)));
      }
      data.expect(of_group(result), std::move(sample.result), std::move(inputs),
                  {0, fmt::format("group {}, {}; a row is a thread", index, sample.label),
                   sample.rule, sample.label});
    }
  });
}

void plan_product(Plan& plan, const OuterProduct& product, const Sampler& sampler) {
  const auto [m, n] = product.shape;
  const std::uint32_t count = product.threads * product.groups;
  const Region left = plan.input_vectors("left", {product.input, m}, count);
  const Region right = plan.input_vectors("right", {product.input, n}, count);
  const Region total = plan.output("total", product.result, product.shape,
                                   {.layout = MatrixLayout::OuterProductOptimal});

  const Expr thread = instance_index(MatrixScope::Thread);
  const std::array vectors = {plan.load_vector(left, thread), plan.load_vector(right, thread)};
  plan.accumulate(total,
                  plan.shader().outer_product("product", total.type, vectors[0], vectors[1]));
  plan.dispatch(product.groups);
  // In every other pair of types the values are the same with either sign.
  if (is_unsigned(left.type) && !is_unsigned(total.type) &&
      size_of(total.type) > size_of(left.type)) {
    plan.shader().need_sign_operands();
  }

  // The threads take the place of K.
  const OperandRequest request{{left.type, right.type, total.type}, {m, count, n}, total.type};
  plan.data([=](Data& data) {
    Sample sample = sampler(data, request, 0);
    data.put(left, transposed(sample.operands.a));
    data.put(right, sample.operands.b);
    data.put(total, *sample.operands.addend);
    data.expect(total, std::move(sample.result),
                {column_for_row(left), column_of(right), element_of(total)},
                {0, sample.label, sample.rule, sample.label});
  });
}

}  // namespace tilecheck::cases
