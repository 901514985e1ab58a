// One thread multiplies a matrix by a vector. The values are those of DXC's MatVec tests; the
// offsets and strides are legal ones.
#include "cases/families/family.h"

namespace tilecheck::cases {
namespace {

using enum ComponentType;
using oracle::filled;
using oracle::matrix_of;

struct MatVec {
  std::string name;
  std::string purpose;
  Matrix matrix;
  Matrix vector;
  ComponentType result;
  std::optional<Matrix> bias;
  MatrixLayout layout = MatrixLayout::RowMajor;
  bool converts_first = false;

  bool narrows() const { return vector.type == F32 && matrix.type == I8; }
};

void plan_matvec(Plan& plan, const MatVec& test) {
  const auto [m, k] = test.matrix.shape;
  const Region matrix = plan.input("matrix", test.matrix.type, {m, k}, {.layout = test.layout});
  const Region vector = plan.input_vectors("input", {test.vector.type, k});
  std::optional<Region> bias;
  if (test.bias) bias = plan.input_vectors("bias", {test.result, m});
  const Region result = plan.output_vectors("result", {test.result, m});
  // DXC's test asks for TRANSPOSE here. Proposal 0035 does not, and nor does the `matvec` family.
  if (test.layout == MatrixLayout::ColMajor) {
    plan.gate({caps::VectorMatrixQuery{vector.type, matrix.type, std::nullopt, test.result},
               MatrixLayout::MulOptimalTranspose});
  }

  kernel::Builder& shader = plan.shader();
  const Expr weights = plan.load(matrix, MatrixUse::A, MatrixScope::Thread);
  Expr input = plan.load_vector(vector);
  if (test.converts_first) input = shader.convert("narrowed", matrix.type, input);
  const kernel::Bias added = bias ? kernel::Bias(plan.load_vector(*bias)) : kernel::Bias();
  plan.store(result, shader.matvec("product", test.result, weights, input, added));

  plan.data([=](Data& data) {
    data.put(matrix, test.matrix);
    data.put(vector, test.vector);
    if (bias) data.put(*bias, *test.bias);
    Inputs inputs = {row_for_column(matrix), row_of(vector)};
    if (bias) inputs.push_back(element_of(*bias));
    const Matrix factor = test.narrows() ? converted_uniquely(test.vector, I8) : test.vector;
    data.expect(
        result,
        exact_product({factor, transposed(test.matrix), test.result, test.bias}, data.latitude()),
        std::move(inputs));
  });
}

Case matvec(const MatVec& test) {
  CaseBuilder builder("seed.matvec." + test.name, test.bias ? "matvec_add" : "matvec");
  builder.note("scope", MatrixScope::Thread).note("type", test.matrix.type);
  builder.note("input", test.vector.type).note("result", test.result);
  builder.note("shape", test.matrix.shape).note("layout", test.layout).purpose(test.purpose);
  if (test.narrows())
    builder.checks({test.converts_first ? Rule::FloatToInteger : Rule::NarrowToI8});
  if (test.bias) builder.checks({Rule::MatVecBias});
  builder.checks({Rule::MatVec});
  if (!is_native(test.vector.type)) builder.checks({Rule::Interpretation, Rule::Packing});
  return builder.runs(threads(1), [test](Plan& plan) { plan_matvec(plan, test); });
}

Matrix row(ComponentType type, const std::vector<Number>& values) {
  return matrix_of(type, {1, static_cast<std::uint32_t>(values.size())}, values);
}

void add_baselines(std::vector<MatVec>& tests) {
  for (const auto& [type, shape] : {std::pair(F16, Shape{16, 16}), std::pair(F32, Shape{4, 8})}) {
    MatVec test{fmt::format("{}.baseline", name(type)), "Every element is 2.",
                filled(type, shape, 2), filled(type, {1, shape.columns}, 2), type};
    tests.push_back(test);
    test.name += "_bias";
    test.bias = filled(type, {1, shape.rows}, 2);
    tests.push_back(test);
  }
}

void add_halves(std::vector<MatVec>& tests) {
  const Matrix matrix = matrix_of(F16, {4, 8}, {1,  0,  -1, 2,  -2, 3,  -3, 1,   //
                                                0,  1,  2,  -1, 3,  -2, 1,  -3,  //
                                                -1, 2,  0,  1,  -2, 1,  3,  -1,  //
                                                2,  -1, 1,  0,  1,  -3, -2, 3});
  const Matrix vector = row(F16, {1, -2, 3, -1, 2, -3, 1, 2});
  tests.push_back({"f16.non_uniform", "Rows and columns all differ.", matrix, vector, F16});
  tests.push_back({"f16.column_major", "The matrix is loaded column by column.", matrix, vector,
                   F16, std::nullopt, MatrixLayout::ColMajor});
  tests.push_back({"f16.independent_bias", "The bias has values and a buffer of its own.", matrix,
                   vector, F16, row(F16, {-5, 7, 3, -9})});
}

void add_integers(std::vector<MatVec>& tests) {
  const Matrix bytes = matrix_of(I8, {4, 8}, {1,  -2, 3,  -4, 5,  -6, 7,  -8,  //
                                              -1, 2,  -3, 4,  -5, 6,  -7, 8,   //
                                              1,  1,  1,  1,  1,  1,  1,  1,   //
                                              -8, -7, -6, -5, -4, -3, -2, -1});
  const Matrix packed = row(I8, {1, -1, 2, -2, 3, -3, 4, -4});
  tests.push_back({"i8.packed", "Signed bytes are packed lowest first.", bytes, packed, I32});
  // Only MultiplyAdd takes a packed vector whose last word is not full.
  for (const std::uint32_t k : {5, 7}) {
    tests.push_back({fmt::format("i8.packed_length_{}", k), "The last packed word is not full.",
                     block(bytes, {}, {4, k}), block(packed, {}, {1, k}), I32,
                     row(I32, {-5, 7, 3, -9})});
  }

  const Matrix high = matrix_of(U8, {4, 8}, {255, 1,   2,   3,   4,   5,   6,   7,  //
                                             128, 127, 1,   1,   1,   1,   1,   1,  //
                                             200, 0,   200, 0,   200, 0,   200, 0,  //
                                             0,   200, 0,   200, 0,   200, 0,   200});
  tests.push_back({"u8.packed_high_bits", "Bytes above 127 are not negative.", high,
                   row(U8, {255, 128, 200, 1, 2, 3, 4, 5}), I32});
  tests.push_back({"u8.packed_as_i8_bytes", "The I8 case's very bytes give another result as U8.",
                   high, Matrix{U8, packed.shape, packed.bits}, I32});

  const Matrix words = matrix_of(U32, {4, 8}, {1U << 31, 0,   0,   0,   0,   0,   0,   0,  //
                                               1,        2,   3,   4,   5,   6,   7,   8,  //
                                               100,      0,   100, 0,   100, 0,   100, 0,  //
                                               0,        200, 0,   200, 0,   200, 0,   200});
  tests.push_back({"u32.unsigned_output", "A result of 2^31 is not negative.", words,
                   filled(U32, {1, 8}, 1), U32});

  const Matrix floats = row(F32, {1.5, -1.5, 2.5, -2.5, 127.6F, -128.6F, 200, -200});
  tests.push_back({"f32_to_i8.native",
                   "The device narrows a float vector, with ties and saturation.", bytes, floats,
                   I32});
  tests.push_back({"f32_to_i8.convert", "Convert narrows the same vector before the product.",
                   bytes, floats, I32, std::nullopt, MatrixLayout::RowMajor, true});
}

}  // namespace

Cases seed_matvec_cases() {
  std::vector<MatVec> tests;
  add_baselines(tests);
  add_halves(tests);
  add_integers(tests);
  Cases cases;
  for (const MatVec& test : tests) cases.push_back(matvec(test));
  return cases;
}

}  // namespace tilecheck::cases
