// Thread matrices in divergent control flow: threads have matrices of their own, take other
// branches, loop for longer or stay idle.
#include <algorithm>

#include "cases/families/family.h"

namespace tilecheck::cases {
namespace {

using enum ComponentType;
using enum MatrixLayout;

// More than the widest wave, and odd, so that each group's last wave is partly idle.
constexpr std::uint32_t kGroupSize = 133;
constexpr std::uint32_t kGroups = 2;
constexpr std::uint32_t kThreads = kGroups * kGroupSize;
constexpr std::uint32_t kIdle = ~0U;

// What a thread's choice is made from: a number, or kIdle.
struct Pattern {
  std::string_view name;
  std::string_view purpose;
  std::uint32_t (*choice)(std::uint32_t thread, Random& random);
};

constexpr auto kPatterns = std::to_array<Pattern>({
    {"all_differ", "no two neighbours choose alike",
     [](std::uint32_t thread, Random&) { return thread; }},
    {"ends_agree", "a wave's first and last thread choose alike, and few others do not",
     [](std::uint32_t thread, Random&) { return thread % kGroupSize % 32 == 2 ? 2U : 1U; }},
    {"last_differs", "only the last threads of waves choose another way",
     [](std::uint32_t thread, Random&) { return thread % kGroupSize % 32 == 31 ? 2U : 1U; }},
    {"first_idle", "each wave's first thread is idle",
     [](std::uint32_t thread, Random&) {
       return thread % kGroupSize % 4 == 0 ? kIdle : thread / 16 + 1;
     }},
    {"few_active", "most threads are idle",
     [](std::uint32_t thread, Random&) { return thread % 29 == 21 ? thread : kIdle; }},
    {"random", "threads choose, or stay idle, at random",
     [](std::uint32_t, Random& random) {
       return random.below(3) == 0 ? kIdle : static_cast<std::uint32_t>(random.below(kThreads));
     }},
});

struct Divergence {
  caps::ProductTypes types;  // The vector, the matrix and the result.
  Shape shape;
  MatrixLayout layout = RowMajor;
  const Pattern* pattern = nullptr;

  MatrixType matrix() const { return {types.b, shape, MatrixUse::A, MatrixScope::Thread}; }
};

// Each thread's vectors, bias and result, and its choice.
struct Threads {
  Threads(Plan& plan, const Divergence& of, std::uint32_t vectors_each = 1)
      : test(of),
        steps(vectors_each),
        choices(plan.input_vectors("choices", {U32, 1}, kThreads)),
        input(plan.input_vectors("input", {of.types.a, of.shape.columns}, kThreads * steps)),
        bias(plan.input_vectors("bias", {of.types.accumulator, of.shape.rows}, kThreads)),
        result(plan.output_vectors("result", {of.types.accumulator, of.shape.rows}, kThreads)) {}

  // `body` turns the thread's choice and bias into its result.
  void run(Plan& plan,
           const std::function<Expr(const Expr& choice, const Expr& bias)>& body) const {
    plan.dispatch(kGroups);
    kernel::Builder& shader = plan.shader();
    const Expr choice =
        shader.load("choice", U32, choices.buffer.bound, choices.vector_offset(mine()));
    shader.when(not_equal(choice, kIdle),
                [&] { plan.store(result, body(choice, plan.load_vector(bias, mine())), mine()); });
  }

  Expr product(Plan& plan, const Expr& matrix, const kernel::Bias& added,
               const Expr& step = 0) const {
    const Expr vector = plan.load_vector(input, steps == 1 ? mine() : mine() * steps + step);
    return plan.shader().matvec("product", result.type, matrix, vector, added);
  }

  // Gives the threads their data, and returns matrices that suit it, each of `steps` tiles
  // side by side. A thread multiplies by the first tiles of one of them. `tiles` has a
  // row_for_column for each tile of each.
  struct Share {
    std::uint32_t matrix = 0;
    std::uint32_t tiles = 1;
  };
  std::vector<Matrix> fill(Data& data, Inputs tiles,
                           Share (*share_of)(std::uint32_t choice)) const {
    const auto count = static_cast<std::uint32_t>(tiles.size() / steps);
    // Small numbers keep every sum exact, in F16 too.
    const auto small = [&](ComponentType type, Shape shape, std::int64_t most) {
      return whole_numbers(data.random(), type, shape, is_unsigned(type) ? 0 : -most, most);
    };
    const Shape tile = test.shape;
    std::vector<Matrix> matrices;
    matrices.reserve(count);
    for (std::uint32_t i = 0; i < count; ++i) {
      matrices.push_back(small(test.types.b, {tile.rows, tile.columns * steps}, 7));
    }
    const Matrix vectors = small(input.type, {kThreads, tile.columns * steps}, 3);
    const Matrix biases = small(bias.type, bias.shape, 99);
    Matrix chosen = oracle::filled(U32, choices.shape, 0);
    oracle::AcceptableMatrix expected = same_bits(data.initial(result));
    const auto shares = std::make_shared<std::vector<Share>>(kThreads, Share{0, 0});
    for (std::uint32_t thread = 0; thread < kThreads; ++thread) {
      const std::uint32_t choice = test.pattern->choice(thread, data.random());
      chosen.set({thread, 0}, choice);
      if (choice == kIdle) continue;
      const Share share = (*shares)[thread] = share_of(choice);
      const std::uint32_t k = tile.columns * share.tiles;
      const Matrix added = block(biases, {thread, 0}, {1, tile.rows});
      const oracle::AcceptableMatrix sum =
          k == 0 ? same_bits(added)
                 : exact_product({block(vectors, {thread, 0}, {1, k}),
                                  transposed(block(matrices[share.matrix], {}, {tile.rows, k})),
                                  result.type, added},
                                 data.latitude());
      std::ranges::copy(sum.elements, &expected.at({thread, 0}));
    }
    data.put(choices, chosen);
    data.put(input, Matrix{input.type, input.shape, vectors.bits});
    data.put(bias, biases);
    data.expect(result, std::move(expected), inputs_of(std::move(tiles), shares),
                {.label = "a row for each thread"});
    return matrices;
  }

  // `shares` is by thread.
  Inputs inputs_of(Inputs tiles, const std::shared_ptr<std::vector<Share>>& shares) const {
    for (std::uint32_t i = 0; i < tiles.size(); ++i) {
      const std::uint32_t matrix = i / steps;
      const std::uint32_t tile = i % steps;
      tiles[i].part = [=, part = tiles[i].part](Coordinate at) {
        const Share share = (*shares)[at.row];
        return share.matrix == matrix && tile < share.tiles ? part(at) : oracle::Block();
      };
    }
    const auto vectors = [shares, each = steps, length = input.shape.columns](Coordinate at) {
      return oracle::Block{{at.row * each, 0}, {(*shares)[at.row].tiles, length}};
    };
    return joined(Inputs{row_of(choices), part_of(input, 0, vectors), element_of(bias)}, tiles);
  }

  static Expr mine() { return builtin(Builtin::DispatchThreadId); }

  Divergence test;
  std::uint32_t steps;
  Region choices;
  Region input;
  Region bias;
  Region result;
};

// The matrices lie on both sides of 64 KiB.
void plan_own_matrices(Plan& plan, const Divergence& test) {
  const Region weights =
      plan.input("weights", test.types.b, test.shape, {test.layout, 0xc000, 16, kGroupSize});
  const Threads crew(plan, test);
  crew.run(plan, [&](const Expr& choice, const Expr& bias) {
    return crew.product(
        plan, plan.load(weights, MatrixUse::A, MatrixScope::Thread, choice % kGroupSize), bias);
  });
  plan.data([=](Data& data) {
    const auto matrices =
        crew.fill(data, with_each({}, row_for_column, weights),
                  [](std::uint32_t choice) { return Threads::Share{choice % kGroupSize}; });
    for (std::uint32_t i = 0; i < kGroupSize; ++i) data.put(weights, matrices[i], i);
  });
}

void fill_either(Plan& plan, const Threads& crew, const std::array<Region, 2>& regions) {
  plan.data([=](Data& data) {
    const auto matrices =
        crew.fill(data, {row_for_column(regions[0]), row_for_column(regions[1])},
                  [](std::uint32_t choice) { return Threads::Share{choice % 2}; });
    data.put(regions[0], matrices[0]);
    data.put(regions[1], matrices[1]);
  });
}

void plan_own_strides(Plan& plan, const Divergence& test) {
  const Buffer buffer = plan.buffer("weights", Access::ReadOnly);
  const Region narrow =
      plan.matrices(buffer, "narrow", test.types.b, test.shape, {test.layout, 128, 0});
  const Region wide = plan.matrices(buffer, "wide", test.types.b, test.shape,
                                    {test.layout, 128 + narrow.pitch, 48});
  const Threads crew(plan, test);
  crew.run(plan, [&](const Expr& choice, const Expr& bias) {
    const Expr odd = equal(choice % 2, 1);
    kernel::Place place = narrow.place();
    place.offset = select(odd, wide.offset_parameter, place.offset);
    place.stride = select(odd, wide.stride_parameter, place.stride);
    return crew.product(plan, plan.shader().load_matrix("weights", test.matrix(), place), bias);
  });
  fill_either(plan, crew, {narrow, wide});
}

void plan_merged_matrices(Plan& plan, const Divergence& test) {
  const std::array regions = {plan.input("even", test.types.b, test.shape, {test.layout}),
                              plan.input("odd", test.types.b, test.shape,
                                         {test.layout == RowMajor ? ColMajor : test.layout})};
  const Threads crew(plan, test);
  kernel::Builder& shader = plan.shader();
  crew.run(plan, [&](const Expr& choice, const Expr& bias) {
    const Expr matrix = plan.load(regions[0], MatrixUse::A, MatrixScope::Thread);
    shader.when(equal(choice % 2, 1), [&] {
      shader.assign(matrix, plan.load(regions[1], MatrixUse::A, MatrixScope::Thread));
    });
    return crew.product(plan, matrix, bias);
  });
  fill_either(plan, crew, regions);
}

// One branch takes its bias from a register, and the other from memory, at an offset of its own.
void plan_branches(Plan& plan, const Divergence& test) {
  const std::array regions = {plan.input("even", test.types.b, test.shape, {test.layout}),
                              plan.input("odd", test.types.b, test.shape, {test.layout})};
  const Threads crew(plan, test);
  kernel::Builder& shader = plan.shader();
  crew.run(plan, [&](const Expr& choice, const Expr& sum) {
    const auto multiply = [&](const Region& region, const kernel::Bias& bias) {
      shader.assign(sum,
                    crew.product(plan, plan.load(region, MatrixUse::A, MatrixScope::Thread), bias));
    };
    const kernel::VectorRef in_memory{crew.bias.buffer.bound,
                                      crew.bias.vector_offset(Threads::mine()), crew.bias.type};
    shader.when(
        equal(choice % 2, 0), [&] { multiply(regions[0], sum); },
        [&] { multiply(regions[1], in_memory); });
    return sum;
  });
  fill_either(plan, crew, regions);
}

void plan_loop(Plan& plan, const Divergence& test) {
  constexpr std::uint32_t kSteps = 3;
  const Region weights =
      plan.input("weights", test.types.b, test.shape, {.layout = test.layout, .count = kSteps});
  const Threads crew(plan, test, kSteps);
  kernel::Builder& shader = plan.shader();
  crew.run(plan, [&](const Expr& choice, const Expr& sum) {
    shader.loop("step", 0, choice % (kSteps + 1), 1, [&](const Expr& step) {
      const Expr matrix = plan.load(weights, MatrixUse::A, MatrixScope::Thread, step);
      shader.assign(sum, crew.product(plan, matrix, sum, step));
    });
    return sum;
  });
  plan.data([=](Data& data) {
    const auto matrices =
        crew.fill(data, with_each({}, row_for_column, weights),
                  [](std::uint32_t choice) { return Threads::Share{0, choice % (kSteps + 1)}; });
    for (std::uint32_t step = 0; step < kSteps; ++step) {
      data.put(weights, block(matrices.front(), {0, step * test.shape.columns}, test.shape), step);
    }
  });
}

// A product needs the help of idle lanes on some devices. They must be idle again after it.
void plan_wave_intrinsics(Plan& plan, const Divergence& test) {
  const Region weights = plan.input("weights", test.types.b, test.shape, {test.layout});
  const Threads crew(plan, test);
  const Region changes = plan.output("change_in_active_lanes", U32, {1, kThreads});
  kernel::Builder& shader = plan.shader();
  const Expr change = shader.declare("change", 0);
  crew.run(plan, [&](const Expr& choice, const Expr& bias) {
    const Expr before = shader.wave_active_sum("before", choice + 1);
    Expr product = crew.product(plan, plan.load(weights, MatrixUse::A, MatrixScope::Thread), bias);
    shader.assign(change, shader.wave_active_sum("after", choice * 2 + 2) - before * 2);
    return product;
  });
  shader.store(changes.buffer.bound, changes.offset_parameter + Threads::mine() * 4, change);
  plan.data([=](Data& data) {
    data.put(weights, crew.fill(data, {row_for_column(weights)},
                                [](std::uint32_t) { return Threads::Share{}; })
                          .front());
    data.expect(changes, same_bits(oracle::filled(U32, changes.shape, 0)), {});
  });
}

struct Flow {
  std::string_view name;
  std::string_view purpose;
  void (*plan)(Plan&, const Divergence&);
  bool allows_optimal;  // A buffer holds one such matrix, and it has no stride.
};

constexpr auto kFlows = std::to_array<Flow>({
    {"own_matrices", "Threads choose among 133 matrices", plan_own_matrices, false},
    {"own_strides", "Threads choose an offset and a stride", plan_own_strides, false},
    {"merged_matrices", "A branch replaces some threads' matrix before the product",
     plan_merged_matrices, true},
    {"branches", "Both sides of a branch multiply", plan_branches, true},
    {"loop", "Threads leave a loop of products after 0 to 3 steps", plan_loop, false},
    {"wave_intrinsics", "A product lies between two wave sums", plan_wave_intrinsics, true},
});

}  // namespace

Cases divergence_cases() {
  const std::array all = {Divergence{{F16, F16, F16}, {8, 16}},
                          Divergence{{I8, I8, I32}, {6, 12}, ColMajor},
                          Divergence{{F16, F16, F16}, {16, 8}, MulOptimal},
                          Divergence{{F16, E4M3FN, F16}, {8, 16}, MulOptimal},
                          Divergence{{U8, U8, I32}, {16, 16}},
                          Divergence{{F32, F32, F32}, {5, 7}},
                          Divergence{{F16, F16, F32}, {32, 20}, ColMajor}};
  Cases cases;
  for (std::size_t i = 0; i < all.size(); ++i) {
    Divergence test = all[i];
    for (const Flow& flow : kFlows) {
      if (is_optimal(test.layout) && !flow.allows_optimal) continue;
      for (const Pattern& pattern : kPatterns) {
        test.pattern = &pattern;
        const bool quick = i == 0 || (i < 3 && &pattern == &kPatterns.back());
        CaseBuilder builder("divergence", "matvec_add");
        builder.with("flow", flow.name)
            .note("scope", MatrixScope::Thread)
            .with("type", test.types.b);
        builder.with("result", test.types.accumulator)
            .with("shape", test.shape)
            .with("layout", test.layout);
        builder.variant("pattern", pattern.name).level(quick ? Level::Quick : Level::Full);
        builder.purpose(fmt::format("{}, and {}.", flow.purpose, pattern.purpose));
        builder.checks({Rule::ThreadScope, Rule::MatVecBias});
        cases.push_back(
            builder.runs(threads(kGroupSize), [=](Plan& plan) { flow.plan(plan, test); }));
      }
    }
  }
  return cases;
}

}  // namespace tilecheck::cases
