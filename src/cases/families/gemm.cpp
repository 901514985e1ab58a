// A matrix product that is made of tiles, as an application computes it.
#include "cases/data/operands.h"
#include "cases/families/family.h"
#include "cases/shaders/instances.h"

namespace tilecheck::cases {
namespace {

using enum ComponentType;
using enum MatrixScope;
using enum MatrixUse;
using oracle::exact_product;

struct Gemm {
  MatrixScope scope;
  caps::ProductTypes types;
  ProductShape tile;
  ProductShape tiles;  // How many along each dimension.
};

// A tile starts at a multiple of 128 bytes, so the tiles of a row lie that far apart.
struct Tiled {
  Region region;
  Shape tile;

  Tiled(Plan& plan, std::string_view name, Access access, ComponentType type, Shape each,
        Shape count)
      : region(plan.matrices(
            plan.buffer(name, access), name, type,
            {each.rows * count.rows, count.columns * kMatrixAlignment / size_of(type)})),
        tile(each) {}

  kernel::Place place(const Expr& row, const Expr& column) const {
    kernel::Place at = region.place();
    at.offset = at.offset + row * tile.rows * at.stride + column * kMatrixAlignment;
    return at;
  }

  Region tile_at(Coordinate at) const {
    Region part = region.rows(at.row * tile.rows, tile.rows);
    part.first.offset += at.column * kMatrixAlignment;
    part.shape = tile;
    part.name = fmt::format("{}, tile ({}, {})", region.name, at.row, at.column);
    return part;
  }

  // Each tile as a region of its own, with where it lies in the whole matrix.
  template <typename Visit>
  void for_each_tile(Shape whole, const Visit& visit) const {
    const Shape count{whole.rows / tile.rows, whole.columns / tile.columns};
    oracle::for_each_coordinate(count, [&](Coordinate at) {
      visit(tile_at(at), Coordinate{at.row * tile.rows, at.column * tile.columns});
    });
  }
  void put(Data& data, const Matrix& values) const {
    for_each_tile(values.shape, [&](const Region& part, Coordinate at) {
      data.put(part, block(values, at, tile));
    });
  }
};

// C += A * B in place. Each wave or group owns one tile of C, and loops over K.
void plan_gemm(Plan& plan, const Gemm& test) {
  const auto& [scope, types, tile, tiles] = test;
  const Tiled a(plan, "a", Access::ReadOnly, types.a, tile.a(), tiles.a());
  const Tiled b(plan, "b", Access::ReadOnly, types.b, tile.b(), tiles.b());
  const Tiled c(plan, "c", Access::Writable, types.accumulator, tile.accumulator(),
                tiles.accumulator());
  const Expr columns = plan.parameter("tile_columns", tiles.n);
  const Expr steps = plan.parameter("k_steps", tiles.k);
  kernel::Builder& shader = plan.shader();
  const auto load = [&](const Tiled& from, MatrixUse use, const Expr& row, const Expr& column) {
    return shader.load_matrix(from.region.name, {from.region.type, from.tile, use, test.scope},
                              from.place(row, column));
  };
  for_each_instance(plan, scope, tiles.m * tiles.n, [&](const Expr& index) {
    const Expr row = shader.declare("row", index / columns);
    const Expr column = shader.declare("column", index % columns);
    const Expr sum = load(c, Accumulator, row, column);
    shader.loop("k", 0, steps, 1, [&](const Expr& k) {
      const Expr left = load(a, A, row, k);
      shader.multiply_accumulate(sum, left, load(b, B, k, column));
    });
    shader.store_matrix(sum, c.place(row, column));
  });

  const OperandRequest request{
      types, {tile.m * tiles.m, tile.k * tiles.k, tile.n * tiles.n}, types.accumulator};
  plan.data([=](Data& data) {
    const oracle::Product product =
        exact_operands(data.random(), request, Style::Dense, data.latitude());
    a.put(data, product.a);
    b.put(data, product.b);
    c.put(data, *product.addend);
    c.for_each_tile(product.addend->shape, [&](const Region& part, Coordinate at) {
      Inputs inputs = {element_of(part)};
      for (std::uint32_t k = 0; k < test.tiles.k; ++k) {
        inputs.push_back(row_of(a.tile_at({at.row / c.tile.rows, k})));
        inputs.push_back(column_of(b.tile_at({k, at.column / c.tile.columns})));
      }
      const std::uint32_t depth = request.shape.k;
      const oracle::Product of_tile{block(product.a, {at.row, 0}, {c.tile.rows, depth}),
                                    block(product.b, {0, at.column}, {depth, c.tile.columns}),
                                    product.result, block(*product.addend, at, c.tile)};
      data.expect(part, exact_product(of_tile, data.latitude()), std::move(inputs));
    });
  });
}

Case gemm(const Gemm& test, Level level = Level::Quick) {
  CaseBuilder builder("application.gemm", "gemm");
  builder.with("scope", test.scope).with("types", test.types).with("shape", test.tile);
  builder.variant("tiles", test.tiles).note("type", test.types.a).level(level);
  builder.checks({Rule::MultiplyAccumulate, Rule::MatrixIsValue, scope_rule(test.scope)});
  builder.purpose(fmt::format(
      "Each {} adds one tile of a larger product in place, in a loop over K.", name(test.scope)));
  return builder.runs(instance_groups(test.scope), [=](Plan& plan) { plan_gemm(plan, test); });
}

}  // namespace

Cases gemm_cases() {
  Cases cases;
  for (const MatrixScope scope : kUniformScopes) {
    for (const caps::ProductTypes& types :
         {caps::ProductTypes{F16, F16, F32}, {F16, F16, F16}, {I8, I8, I32}}) {
      const ProductShape tile{16, size_of(types.a) == 1 ? 32U : 16U, 16};
      for (const ProductShape each :
           {scope == Wave ? ProductShape{8, 8, 8} : ProductShape{32, 32, 32}, tile}) {
        cases.push_back(gemm({scope, types, each, {3, 5, 2}}));
        cases.push_back(gemm({scope, types, each, {7, 9, 6}}, Level::Full));
      }
    }
  }
  return cases;
}

}  // namespace tilecheck::cases
