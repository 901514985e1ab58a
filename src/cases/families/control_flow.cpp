// Wave and ThreadGroup matrices in loops and branches, across barriers, beside wave intrinsics and
// in groups of every size. The `divergence` family has Thread scope.
#include "cases/data/matrix_types.h"
#include "cases/data/offer.h"
#include "cases/data/operands.h"
#include "cases/families/family.h"
#include "cases/shaders/memory.h"

namespace tilecheck::cases {
namespace {

using enum ComponentType;
using enum MatrixUse;

// Waves or groups, each of which takes a way of its own through the shader.
constexpr std::uint32_t kInstances = 6;
constexpr std::uint32_t kWavesPerGroup = 3;

struct Tile {
  caps::ProductTypes types;
  ProductShape shape;
  MatrixScope scope = MatrixScope::Wave;

  MatrixType a() const { return {types.a, shape.a(), A, scope}; }
  MatrixType sum() const { return {types.accumulator, shape.accumulator(), Accumulator, scope}; }
  std::uint32_t per_group() const { return scope == MatrixScope::Wave ? kWavesPerGroup : 1; }
};

Expr start_instances(Plan& plan, const Tile& tile, std::uint32_t count = kInstances) {
  plan.dispatch_instances(tile.scope, count);
  return plan.shader().declare("mine", instance_index(tile.scope));
}

// For each of `count` products, an addend and `steps` tiles along K.
struct Operands {
  Operands(Plan& plan, const Tile& of, std::uint32_t count, std::uint32_t steps_along_k = 1)
      : tile(of),
        steps(steps_along_k),
        a(plan.input("a", of.types.a, of.shape.a(), {.count = count * steps})),
        b(plan.input("b", of.types.b, of.shape.b(),
                     {MatrixLayout::ColMajor, 128, 16, count * steps})),
        c(plan.input("c", of.types.accumulator, of.shape.accumulator(), {.count = count})) {}

  void multiply_accumulate(Plan& plan, const Expr& sum, const Expr& index) const {
    const Expr left = plan.load(a, A, tile.scope, index);
    plan.shader().multiply_accumulate(sum, left, plan.load(b, B, tile.scope, index));
  }

  oracle::Product fill(Data& data, std::uint32_t index) const {
    const auto [m, k, n] = tile.shape;
    oracle::Product product = exact_operands(
        data.random(), {tile.types, {m, k * steps, n}, tile.types.accumulator}, Style::Dense);
    for (std::uint32_t step = 0; step < steps; ++step) {
      data.put(a, block(product.a, {0, step * k}, a.shape), index * steps + step);
      data.put(b, block(product.b, {step * k, 0}, b.shape), index * steps + step);
    }
    data.put(c, *product.addend, index);
    return product;
  }

  // Of a product that takes this many steps.
  Inputs factors(std::uint32_t index, std::uint32_t taken = 1) const {
    Inputs inputs;
    for (std::uint32_t step = 0; step < taken; ++step) {
      inputs.push_back(row_of(a, index * steps + step));
      inputs.push_back(column_of(b, index * steps + step));
    }
    return inputs;
  }
  Inputs terms(std::uint32_t index, std::uint32_t taken = 1) const {
    return joined(factors(index, taken), Inputs{element_of(c, index)});
  }

  Tile tile;
  std::uint32_t steps;
  Region a;
  Region b;
  Region c;
};

Region output(Plan& plan, std::string_view name, const MatrixType& type,
              std::uint32_t count = kInstances) {
  return plan.output(name, type.component, type.shape, {.count = count});
}

std::vector<Matrix> put_distinct(Data& data, const Region& region) {
  std::vector<Matrix> matrices;
  for (std::uint32_t i = 0; i < region.count; ++i) {
    data.put(region,
             matrices.emplace_back(distinct_values(data.random(), region.type, region.shape)), i);
  }
  return matrices;
}

void plan_k_loop(Plan& plan, const Tile& tile) {
  constexpr std::uint32_t kSteps = kInstances - 1;
  const Operands operands(plan, tile, kInstances, kSteps);
  const Region result = output(plan, "result", tile.sum());
  const Expr mine = start_instances(plan, tile);
  const Expr sum = plan.load(operands.c, Accumulator, tile.scope, mine);
  plan.shader().loop("step", 0, mine, 1, [&](const Expr& step) {
    operands.multiply_accumulate(plan, sum, mine * kSteps + step);
  });
  plan.store(result, sum, mine);
  plan.data([=](Data& data) {
    data.expect(result, same_bits(*operands.fill(data, 0).addend), operands.terms(0, 0));
    for (std::uint32_t i = 1; i < kInstances; ++i) {
      oracle::Product product = operands.fill(data, i);
      product.a = block(product.a, {}, {tile.shape.m, i * tile.shape.k});
      product.b = block(product.b, {}, {i * tile.shape.k, tile.shape.n});
      data.expect(result, exact_product(product, data.latitude()), operands.terms(i, i),
                  {.index = i});
    }
  });
}

void plan_rotation(Plan& plan, const MatrixType& type, const Tile& tile, std::uint32_t live) {
  const Region source = plan.input("source", type.component, type.shape, {.count = live});
  const Region result = output(plan, "result", type, kInstances * live);
  const Expr mine = start_instances(plan, tile);
  kernel::Builder& shader = plan.shader();
  std::vector<Expr> ring;
  ring.reserve(live);
  for (std::uint32_t i = 0; i < live; ++i)
    ring.push_back(plan.load(source, type.use, type.scope, i));
  shader.loop("turn", 0, mine, 1, [&](const Expr&) {
    const Expr first = shader.declare("first", ring.front());
    for (std::uint32_t i = 0; i < live; ++i)
      shader.assign(ring[i], i + 1 < live ? ring[i + 1] : first);
  });
  for (std::uint32_t i = 0; i < live; ++i) plan.store(result, ring[i], mine * live + i);
  plan.data([=](Data& data) {
    const std::vector<Matrix> matrices = put_distinct(data, source);
    for (std::uint32_t i = 0; i < result.count; ++i) {
      const std::uint32_t from = (i % live + i / live) % live;
      data.expect(result, same_bits(matrices[from]), {element_of(source, from)}, {.index = i});
    }
  });
}

void plan_swap(Plan& plan, const Tile& tile) {
  plan_rotation(plan, tile.a(), tile, 2);
}

void plan_many_live(Plan& plan, const Tile& tile) {
  plan_rotation(plan, tile.sum(), tile, 9);
}

void plan_branches(Plan& plan, const Tile& tile) {
  const Operands operands(plan, tile, kInstances);
  const Region result = output(plan, "result", tile.sum());
  const Expr mine = start_instances(plan, tile);
  kernel::Builder& shader = plan.shader();
  const Expr sum = shader.splat("sum", tile.sum(), kernel::constant(tile.types.accumulator, 5));
  const auto multiply = [&] {
    const Expr a = plan.load(operands.a, A, tile.scope, mine);
    shader.assign(sum, shader.multiply("product", tile.types.accumulator, a,
                                       plan.load(operands.b, B, tile.scope, mine)));
  };
  const auto load = [&] {
    shader.assign(sum, plan.load(operands.c, Accumulator, tile.scope, mine));
  };
  shader.when(equal(mine % 4, 1), multiply, [&] { shader.when(equal(mine % 2, 0), load); });
  shader.when(not_equal(mine, 0), [&] { plan.store(result, sum, mine); });
  plan.data([=](Data& data) {
    for (std::uint32_t i = 0; i < kInstances; ++i) {
      oracle::Product product = operands.fill(data, i);
      Matrix plain = i % 2 == 0 ? *product.addend : oracle::filled(result.type, result.shape, 5);
      if (i == 0) plain = data.initial(result);
      Inputs inputs = operands.factors(i, i % 4 == 1 ? 1 : 0);
      if (i % 2 == 0) inputs.push_back(element_of(i == 0 ? result : operands.c, i));
      product.addend.reset();
      data.expect(result, i % 4 == 1 ? exact_product(product, data.latitude()) : same_bits(plain),
                  std::move(inputs), {.index = i});
    }
  });
}

void plan_chosen_layout(Plan& plan, const Tile& tile) {
  const MatrixType type = tile.a();
  const auto both = [&](const std::string& name, Access access) {
    const Buffer buffer = plan.buffer(name, access);
    const Region rows =
        plan.matrices(buffer, name + "_by_rows", type.component, type.shape, {.count = kInstances});
    const Arrangement after{MatrixLayout::ColMajor, 256 + kInstances * rows.pitch, 32, kInstances};
    return std::array{
        rows, plan.matrices(buffer, name + "_by_columns", type.component, type.shape, after)};
  };
  const std::array sources = both("source", Access::ReadOnly);
  const std::array results = both("result", Access::Writable);
  const Expr mine = start_instances(plan, tile);
  kernel::Builder& shader = plan.shader();
  const Expr matrix = plan.load(sources[0], A, tile.scope, mine);
  shader.when(equal(mine % 2, 1),
              [&] { shader.assign(matrix, plan.load(sources[1], A, tile.scope, mine)); });
  shader.when(
      equal(mine / 2 % 2, 0), [&] { plan.store(results[0], matrix, mine); },
      [&] { plan.store(results[1], matrix, mine); });
  plan.data([=](Data& data) {
    const std::array values = {put_distinct(data, sources[0]), put_distinct(data, sources[1])};
    for (std::uint32_t i = 0; i < kInstances; ++i) {
      data.expect(results[i / 2 % 2], same_bits(values[i % 2][i]), {element_of(sources[i % 2], i)},
                  {.index = i});
    }
  });
}

void plan_copies(Plan& plan, const Tile& tile) {
  const Operands operands(plan, tile, kInstances);
  const Region before = output(plan, "before", tile.sum());
  const Region first = output(plan, "first", tile.sum());
  const Region second = output(plan, "second", tile.sum());
  const Expr mine = start_instances(plan, tile);
  kernel::Builder& shader = plan.shader();
  const Expr a = plan.load(operands.a, A, tile.scope, mine);
  const Expr b = plan.load(operands.b, B, tile.scope, mine);
  const Expr sum = plan.load(operands.c, Accumulator, tile.scope, mine);
  const Expr kept = shader.declare("kept", sum);
  const Expr copy = shader.declare("copy", sum);
  shader.multiply_accumulate(sum, a, b);
  shader.multiply_accumulate(copy, a, b);
  plan.store(before, kept, mine);
  plan.store(first, sum, mine);
  plan.store(second, copy, mine);
  plan.data([=](Data& data) {
    for (std::uint32_t i = 0; i < kInstances; ++i) {
      const oracle::Product product = operands.fill(data, i);
      data.expect(before, same_bits(*product.addend), {element_of(operands.c, i)}, {.index = i});
      for (const Region& region : {first, second}) {
        data.expect(region, exact_product(product, data.latitude()), operands.terms(i),
                    {.index = i});
      }
    }
  });
}

// A load that is hoisted out of the loop, or put off until the matrix is used, sees the wrong one.
void plan_exchange(Plan& plan, const Tile& tile, Memory memory) {
  constexpr std::uint32_t kRounds = 3;
  const MatrixType type = tile.a();
  const std::uint32_t ring = tile.per_group();
  const Region fresh =
      plan.input("fresh", type.component, type.shape, {.count = kInstances * kRounds});
  const Region boxes = output(plan, "boxes", type);
  const Region result = output(plan, "result", type, fresh.count);
  const Expr mine = start_instances(plan, tile);
  kernel::Builder& shader = plan.shader();
  const RegionInMemory mail(plan, boxes, memory);
  const Expr next = shader.declare("next", mine / ring * ring + (mine + 1) % ring);
  shader.loop("pass", 0, plan.parameter("passes", kRounds), 1, [&](const Expr& round) {
    const Expr received = shader.load_matrix("received", type, mail.place(mine));
    shader.barrier();
    shader.store_matrix(plan.load(fresh, A, tile.scope, mine * kRounds + round), mail.place(next));
    shader.barrier();
    plan.store(result, received, mine * kRounds + round);
  });
  plan.data([=](Data& data) {
    const std::vector<Matrix> first = put_distinct(data, boxes);
    const std::vector<Matrix> sent = put_distinct(data, fresh);
    for (std::uint32_t i = 0; i < kInstances; ++i) {
      const std::uint32_t sender = i / ring * ring + (i + ring - 1) % ring;
      for (std::uint32_t round = 0; round < kRounds; ++round) {
        const std::uint32_t from = round == 0 ? i : sender * kRounds + round - 1;
        data.expect(result, same_bits((round == 0 ? first : sent)[from]),
                    {element_of(round == 0 ? boxes : fresh, from)}, {.index = i * kRounds + round});
      }
      if (is_shared(memory)) continue;
      const std::uint32_t last = (sender + 1) * kRounds - 1;
      data.expect(boxes, same_bits(sent[last]), {element_of(fresh, last)}, {.index = i});
    }
  });
}

void plan_buffer_exchange(Plan& plan, const Tile& tile) {
  plan_exchange(plan, tile, Memory::RwBuffer);
}

void plan_shared_exchange(Plan& plan, const Tile& tile) {
  plan_exchange(plan, tile, shared_memory_for(tile.types.a));
}

void expect_products(Plan& plan, const Operands& operands, const Region& result) {
  plan.data([=](Data& data) {
    std::vector<oracle::AcceptableMatrix> products;
    products.reserve(operands.c.count);
    for (std::uint32_t i = 0; i < operands.c.count; ++i) {
      products.push_back(exact_product(operands.fill(data, i), data.latitude()));
    }
    for (std::uint32_t i = 0; i < result.count; ++i) {
      data.expect(result, products[i % operands.c.count], operands.terms(i % operands.c.count),
                  {.index = i});
    }
  });
}

void plan_wave_intrinsics(Plan& plan, const Tile& tile) {
  const Operands operands(plan, tile, kInstances);
  const Region result = output(plan, "result", tile.sum());
  const std::uint32_t lanes = plan.wave_size();
  const Region sums =
      plan.output_vectors("sums", {U32, 2}, kInstances / tile.per_group() * plan.group_size());
  const Expr mine = start_instances(plan, tile);
  kernel::Builder& shader = plan.shader();
  const Expr lane = builtin(Builtin::LaneIndex);
  const Expr report = sums.vector_offset(builtin(Builtin::DispatchThreadId));

  const Expr sum = plan.load(operands.c, Accumulator, tile.scope, mine);
  const Expr turns = shader.declare("turns", 0);
  shader.loop("turn", 0, lane % 4, 1, [&](const Expr&) { shader.assign(turns, turns * 2 + 1); });
  shader.store(sums.buffer.bound, report, shader.wave_active_sum("before", turns));
  operands.multiply_accumulate(plan, sum,
                               shader.wave_read_lane_first("uniform_index", mine + lane));
  shader.store(sums.buffer.bound, report + 4, shader.wave_active_sum("after", turns + lane));
  plan.store(result, sum, mine);

  expect_products(plan, operands, result);
  plan.data([=](Data& data) {
    const std::uint32_t before = lanes / 4 * (0 + 1 + 3 + 7);
    const Matrix each = oracle::matrix_of(U32, {1, 2}, {before, before + lanes * (lanes - 1) / 2});
    data.expect(sums, same_bits(repeated(each, sums.shape.rows)), {});
  });
}

void plan_crowd(Plan& plan, const Tile& tile, std::uint32_t count) {
  constexpr std::uint32_t kProducts = 7;
  const Operands operands(plan, tile, kProducts);
  const Region result = output(plan, "result", tile.sum(), count);
  const Expr mine = start_instances(plan, tile, count);
  const Expr sum = plan.load(operands.c, Accumulator, tile.scope, mine % kProducts);
  operands.multiply_accumulate(plan, sum, mine % kProducts);
  plan.store(result, sum, mine);
  expect_products(plan, operands, result);
}

void plan_many_groups(Plan& plan, const Tile& tile) {
  plan_crowd(plan, tile, 260 * tile.per_group());
}

void plan_group_size(Plan& plan, const Tile& tile) {
  plan_crowd(plan, tile, tile.scope == MatrixScope::Wave ? plan.waves() : 2);
}

// Each wave holds a matrix of its own while the group multiplies.
void plan_mixed_scopes(Plan& plan, const Tile& tile) {
  const Operands operands(plan, tile, 2);
  const Region result = output(plan, "result", tile.sum(), 2);
  const Region own = plan.input("own", result.type, result.shape, {.count = 2 * plan.waves()});
  const Region kept = output(plan, "kept", tile.sum(), own.count);
  const Expr mine = start_instances(plan, tile, 2);
  const Expr wave = instance_index(MatrixScope::Wave);
  const Expr sum = plan.load(operands.c, Accumulator, tile.scope, mine);
  const Expr held = plan.load(own, Accumulator, MatrixScope::Wave, wave);
  operands.multiply_accumulate(plan, sum, mine);
  plan.store(kept, held, wave);
  plan.store(result, sum, mine);
  expect_products(plan, operands, result);
  plan.data([=](Data& data) {
    const std::vector<Matrix> values = put_distinct(data, own);
    for (std::uint32_t i = 0; i < own.count; ++i) {
      data.expect(kept, same_bits(values[i]), {element_of(own, i)},
                  {.index = i, .rule = Rule::WaveScope});
    }
  });
}

struct Flow {
  std::string_view name;
  std::string_view operation;
  std::string_view purpose;
  void (*plan)(Plan&, const Tile&);
  std::optional<Rule> rule;  // None is the scope's.
};

constexpr std::string_view kProduct = "multiply_accumulate";
constexpr std::string_view kMove = "load_store";

constexpr auto kFlows = std::to_array<Flow>({
    {"k_loop", kProduct, "A loop carries an accumulator for 0 to 5 steps, by wave or group.",
     plan_k_loop},
    {"swap", kMove, "A loop swaps two matrices.", plan_swap, Rule::MatrixIsValue},
    {"many_live", kMove, "A loop rotates nine matrices.", plan_many_live, Rule::MatrixIsValue},
    {"branches", "multiply", "Some multiply, some load, some keep a splat, and one stores nothing.",
     plan_branches},
    {"chosen_layout", kMove, "A run-time value picks the layout of a load and of a store.",
     plan_chosen_layout},
    {"copies", kProduct, "Copies of an accumulator change one by one.", plan_copies,
     Rule::MatrixIsValue},
    {"buffer_exchange", kMove, "Matrices are passed on through a buffer, between barriers.",
     plan_buffer_exchange, Rule::MatrixIsValue},
    {"group_shared_exchange", kMove,
     "Matrices are passed on through group-shared memory, between barriers.", plan_shared_exchange,
     Rule::MatrixIsValue},
    {"wave_intrinsics", kProduct, "A product follows a divergent loop, between two wave sums.",
     plan_wave_intrinsics},
});

constexpr Flow kManyGroups{"many_groups", kProduct, "260 groups multiply.", plan_many_groups};
constexpr Flow kGroupSize{"group_size", kProduct, "A group of an unusual size multiplies.",
                          plan_group_size};
constexpr Flow kMixedScopes{"mixed_scopes", kProduct,
                            "Wave matrices live through a ThreadGroup product.", plan_mixed_scopes};

void add(Cases& cases, const Flow& flow, const Tile& tile, Level level,
         std::optional<GroupForm> form = {}) {
  CaseBuilder builder("control_flow", flow.operation);
  builder.with("flow", flow.name).with("scope", tile.scope).with("type", tile.types.a);
  builder.with("result", tile.types.accumulator).with("shape", tile.shape);
  if (form) builder.with("group", *form);
  builder.level(level).purpose(std::string(flow.purpose));
  builder.checks({flow.rule.value_or(scope_rule(tile.scope)), scope_rule(tile.scope)});
  cases.push_back(builder.runs(form ? groups_of(*form) : groups_for(tile.scope, kWavesPerGroup),
                               [=](Plan& plan) { flow.plan(plan, tile); }));
}

// The quick level takes the flows through the device's products in turn.
void add_offered(Cases& cases, const Offer& offer) {
  for (std::size_t i = 0; i < offer.products.size(); ++i) {
    const auto& [scope, types, shape] = offer.products[i];
    // The flows' data is made for these types.
    const bool is_f16 = types.a == F16 && (types.accumulator == F16 || types.accumulator == F32);
    const bool is_i8 = types.a == I8 && types.accumulator == I32;
    if (types.a != types.b || (!is_f16 && !is_i8)) continue;
    for (std::size_t flow = 0; flow < kFlows.size(); ++flow) {
      add(cases, kFlows[flow], {types, shape, scope},
          flow % offer.products.size() == i ? Level::Quick : Level::Full);
    }
  }
}

}  // namespace

Cases control_flow_cases(const Offer& offer) {
  const std::array tiles = {Tile{{F16, F16, F32}, {16, 16, 16}}, Tile{{I8, I8, I32}, {16, 32, 16}},
                            Tile{{F16, F16, F16}, {16, 16, 16}}, Tile{{F16, F16, F32}, {8, 16, 8}},
                            Tile{{F32, F32, F32}, {5, 7, 9}},    Tile{{I64, I64, I64}, {4, 4, 4}},
                            Tile{{F16, F16, F32}, {32, 16, 32}}};
  Cases cases;
  for (std::size_t i = 0; i < tiles.size(); ++i) {
    for (const MatrixScope scope : kUniformScopes) {
      Tile tile = tiles[i];
      tile.scope = scope;
      const bool wave = scope == MatrixScope::Wave;
      const Level first_tile = i == 0 ? Level::Quick : Level::Full;
      for (const Flow& flow : kFlows)
        add(cases, flow, tile, i == 1 && wave ? Level::Quick : first_tile);
      add(cases, kFlows.front(), tile, i < 5 ? Level::Quick : Level::Full);
      if (!is_large(tile.shape.accumulator()))
        add(cases, kManyGroups, tile, i == 3 ? Level::Quick : Level::Full);
      for (const GroupForm form : kGroupForms) {
        if (!wave || form == GroupForm::Largest) add(cases, kGroupSize, tile, first_tile, form);
      }
      if (!wave) add(cases, kMixedScopes, tile, first_tile);
    }
  }
  add_offered(cases, offer);
  return cases;
}

}  // namespace tilecheck::cases
