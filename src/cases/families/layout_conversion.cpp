// The host's conversion to and from the optimal layouts. These are opaque, so the way in is checked
// by a product that reads it, and the way out by converting a second matrix back.
#include "cases/families/family.h"
#include "cases/shaders/products.h"

namespace tilecheck::cases {
namespace {

using enum ComponentType;
using enum MatrixLayout;

constexpr std::array kOptimalLayouts = {MulOptimal, OuterProductOptimal};
constexpr auto kShapes = std::to_array<Shape>({{1, 4}, {16, 16}, {7, 20}, {33, 12}, {96, 128}});

// The product that a device is likeliest to have for a matrix of this type.
VectorTypes product_with(ComponentType matrix) {
  if (is_fp8(matrix)) return {F16, matrix, F16};
  if (matrix == BFloat16) return {matrix, matrix, F32};
  return {matrix, matrix, size_of(matrix) == 1 ? I32 : matrix};
}

void plan_conversion(Plan& plan, const VectorProduct& product) {
  plan_product(plan, product, exact_samples(Style::Dense));
  const Region idle = plan.output("converted_back", product.types.matrix, product.shape,
                                  {product.layout, 384, 48, 1, product.host_layout});
  plan.data([=](Data& data) {
    const Matrix values = distinct_values(data.random(), idle.type, idle.shape);
    data.put(idle, values);
    data.expect(idle, same_bits(values), {element_of(idle)});
  });
}

Case conversion(ComponentType type, MatrixLayout layout, MatrixLayout host_layout, Shape shape) {
  const VectorProduct product{.types = product_with(type),
                              .shape = shape,
                              .layout = layout,
                              .threads = 8,
                              .host_layout = host_layout};
  CaseBuilder builder("layout_conversion", "layout_conversion");
  builder.with("type", type).with("shape", shape).with("layout", layout);
  builder.variant("host_layout", host_layout).note("scope", MatrixScope::Thread);
  builder.checks({Rule::LayoutConversion, Rule::ThreadLayouts});
  builder.purpose(
      "A matrix is converted to an optimal layout and multiplied; another is converted back.");
  return builder.runs(threads(product.threads),
                      [=](Plan& plan) { plan_conversion(plan, product); });
}

}  // namespace

Cases layout_conversion_cases() {
  Cases cases;
  for (const ComponentType type : {F16, I8, E4M3FN}) {
    for (const MatrixLayout layout : kOptimalLayouts) {
      for (const MatrixLayout host_layout : kPlainLayouts) {
        cases.push_back(conversion(type, layout, host_layout, {24, 40}));
      }
    }
  }
  for (const auto& row : pairwise(kComponentTypes, kOptimalLayouts, kPlainLayouts, kShapes)) {
    cases.push_back(std::apply(conversion, row));
  }
  return cases;
}

}  // namespace tilecheck::cases
