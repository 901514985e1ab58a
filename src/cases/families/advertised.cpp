#include "cases/families/advertised.h"

#include <algorithm>
#include <map>

#include "cases/families/family.h"
#include "cases/shaders/instances.h"
#include "cases/shaders/products.h"
#include "cases/shaders/shared_mirror.h"

namespace tilecheck::cases {
namespace {

using enum MatrixScope;
using Body = std::function<void(Plan&)>;

constexpr std::uint32_t kAdders = 2;
constexpr Shape kThreadShape{6, 12};

// A matrix is loaded by rows, cast, and stored by columns. One of a native type is also copied
// element by element.
void plan_construction(Plan& plan, const MatrixType& type) {
  constexpr std::uint32_t kCount = 2;
  const Region source = plan.input("source", type.component, type.shape, {.count = kCount});
  const Region result = plan.output("result", type.component, type.shape,
                                    {.layout = MatrixLayout::ColMajor, .count = kCount});
  for_each_instance(plan, type.scope, kCount, [&](const Expr& index) {
    kernel::Builder& shader = plan.shader();
    const Expr loaded = shader.cast("recast", plan.load(source, type.use, type.scope, index),
                                    type.component, type.use);
    if (!is_native(type.component)) return plan.store(result, loaded, index);
    const Expr copy = shader.splat("copy", type, kernel::constant(type.component, 1));
    shader.loop("i", 0, shader.length("count", loaded), 1,
                [&](const Expr& i) { shader.set(copy, i, shader.get("element", loaded, i)); });
    plan.store(result, copy, index);
  });
  plan.data([=](Data& data) {
    for (std::uint32_t index = 0; index < kCount; ++index) {
      const Matrix values = distinct_values(data.random(), type.component, type.shape);
      data.put(source, values, index);
      data.expect(result, same_bits(values), {element_of(source, index)}, {index});
    }
  });
}

// One wave or group adds each of the addends.
void plan_matrix_accumulation(Plan& plan, const MatrixType& type, caps::Destination destination) {
  const Region addend = plan.input("addend", type.component, type.shape, {.count = kAdders});
  const Region total = plan.output("total", type.component, type.shape);
  std::optional<SharedMirror> shared;
  if (destination == caps::Destination::GroupShared) shared.emplace(plan, total);
  for_each_instance(plan, type.scope, 1, [&](const Expr&) {
    plan.shader().loop("i", 0, kAdders, 1, [&](const Expr& i) {
      plan.shader().interlocked_accumulate(plan.load(addend, type.use, type.scope, i),
                                           shared ? shared->place() : total.place());
    });
  });
  if (shared) shared->write_back();
  plan.data([=](Data& data) {
    const Accumulation sum = accumulation(data.random(), type.component, type.shape, kAdders);
    for (std::uint32_t i = 0; i < kAdders; ++i) data.put(addend, sum.addends[i], i);
    data.put(total, sum.start);
    data.expect(total, same_values(exact_sum(sum.start, sum.addends)),
                with_each({element_of(total)}, element_of, addend));
  });
}

void plan_vector_accumulation(Plan& plan, ComponentType component) {
  const VectorType type{component, kThreadShape.columns};
  const Region addend = plan.input_vectors("addend", type, kAdders);
  const Region total = plan.output_vectors("total", type);
  plan.accumulate(total, plan.load_vector(addend, instance_index(Thread)));
  plan.data([=](Data& data) {
    const Accumulation sum = accumulation(data.random(), component, total.shape, kAdders);
    for (std::uint32_t i = 0; i < kAdders; ++i) data.put(addend.rows(i, 1), sum.addends[i]);
    data.put(total, sum.start);
    data.expect(total, same_values(exact_sum(sum.start, sum.addends)),
                {element_of(total), column_of(addend)});
  });
}

template <typename Product>
Body exactly(const Product& product) {
  return [product](Plan& plan) { plan_product(plan, product, exact_samples()); };
}

class Generator {
 public:
  explicit Generator(const std::vector<caps::Configuration>& advertised)
      : advertised_(advertised) {}

  Cases cases() && {
    for (const caps::Configuration& configuration : advertised_) {
      std::visit([&](const auto& query) { add(query, configuration.answer); }, configuration.query);
    }
    return std::move(cases_);
  }

 private:
  struct Launches {
    std::size_t number = 0;  // Among the cases of one configuration, from 1.
    std::map<std::uint32_t, std::uint32_t> group_sizes;  // By wave size; 0 is any.
  };

  void add(CaseBuilder builder, GroupSizes groups, Body body) {
    builder.checks({Rule::Advertised}).purpose("A configuration that the device advertises works.");
    cases_.push_back(builder.runs(std::move(groups), std::move(body)));
  }

  // Configurations that differ only in their launch are one case, unless they share a wave size.
  // Gives null if the launch has joined an earlier case.
  std::shared_ptr<const Launches> new_launches(const caps::Query& without_launch, Launch launch) {
    std::vector<std::shared_ptr<Launches>>& known = launches_[without_launch];
    for (const std::shared_ptr<Launches>& launches : known) {
      const auto entry = launches->group_sizes.try_emplace(launch.wave_size, launch.group_size);
      if (entry.first->second == launch.group_size) return nullptr;
    }
    return known.emplace_back(std::make_shared<Launches>(
        Launches{known.size() + 1, {{launch.wave_size, launch.group_size}}}));
  }

  void add(CaseBuilder builder, const std::shared_ptr<const Launches>& launches, Body body) {
    if (launches->number > 1) builder.with("launch", fmt::format("launch{}", launches->number));
    const auto groups = [launches](std::uint32_t wave_size) {
      const auto entry = launches->group_sizes.find(wave_size);
      if (entry == launches->group_sizes.end()) return std::vector<std::uint32_t>();
      return entry->second == 0 ? instance_groups(Wave)(wave_size) : std::vector{entry->second};
    };
    add(std::move(builder), groups, std::move(body));
  }

  void add(const caps::ConstructionQuery& query, const caps::Answer& /*answer*/) {
    const MatrixType type = query.matrix;
    if (!is_legal(type.shape, type.use, type.scope)) return;
    const auto launches =
        new_launches(caps::ConstructionQuery{type}, {query.wave_size, query.group_size});
    if (!launches) return;
    CaseBuilder builder("advertised.construction", "construction");
    builder.with("scope", type.scope).with("type", type.component).with("use", type.use);
    builder.with("shape", type.shape).checks({Rule::Construction});
    add(builder, launches, [type](Plan& plan) { plan_construction(plan, type); });
  }

  void add_product(const caps::Query& without_launch, MatrixProduct product, Launch launch) {
    if (!is_legal(product.shape.a(), MatrixUse::A, product.scope)) return;
    const auto launches = new_launches(without_launch, launch);
    if (!launches) return;
    add(builder_of("advertised.multiply", product), launches, exactly(product));

    // A device that takes multiples of a tile has to join them. A single element is no tile.
    const auto [m, k, n] = product.shape;
    if (m * n == 1 || 2 * k > max_k(product.scope)) return;
    product.shape = {2 * m, 2 * k, 2 * n};
    product.accumulates = false;
    product.layouts = {MatrixLayout::ColMajor, MatrixLayout::ColMajor, MatrixLayout::ColMajor};
    add(builder_of("advertised.doubled", product), launches, exactly(product));
  }

  // A wave's product names no group size.
  void add(const caps::WaveMultiplyQuery& query, const caps::Answer& /*answer*/) {
    add_product(caps::WaveMultiplyQuery{query.types, query.shape}, {Wave, query.types, query.shape},
                {query.wave_size, 0});
  }

  void add(const caps::ThreadGroupMultiplyQuery& query, const caps::Answer& /*answer*/) {
    add_product(caps::ThreadGroupMultiplyQuery{query.types, query.shape},
                {ThreadGroup, query.types, query.shape}, {query.wave_size, query.group_size});
  }

  void add(const caps::VectorMatrixQuery& query, const caps::Answer& answer) {
    if (!is_native(query.result)) return;
    VectorProduct product{{query.vector, query.matrix, query.result}, kThreadShape};
    product.threads = 3;
    if (query.bias) product.bias = Bias{*query.bias, BiasForm::Memory};
    // Between them, the forms with and without a bias reach a plain and an optimal layout.
    if (!query.bias && answer.has(caps::SupportFlag::Transpose)) {
      product.layout = MatrixLayout::MulOptimalTranspose;
    } else if (!query.bias || answer.has(caps::SupportFlag::EmulatedInputs)) {
      product.layout = MatrixLayout::MulOptimal;
    } else if (query.bias == query.result) {
      product.samples = kStyles.size();
    }
    add(builder_of("advertised.matvec", product), threads(product.threads), [=](Plan& plan) {
      // The shader's own requirement has the bias in the result's type, as dx::linalg converts it.
      plan.gate({query});
      plan_product(plan, product, exact_samples());
    });
  }

  void add(const caps::OuterProductQuery& query, const caps::Answer& /*answer*/) {
    if (!is_native(query.input)) return;
    const OuterProduct product{query.input, query.result, kThreadShape, kAdders};
    add(builder_of("advertised.outer_product", product), threads(kAdders), exactly(product));
  }

  // At Thread scope, a type that is not native is accumulated by its outer product's case.
  void add(const caps::AccumulateStoreQuery& query, const caps::Answer& /*answer*/) {
    const bool shared = query.destination == caps::Destination::GroupShared;
    CaseBuilder builder("advertised.accumulate", "interlocked_accumulate");
    builder.with("scope", query.scope).with("type", query.type);
    builder.with("destination", shared ? "group_shared" : "buffer");
    if (query.scope == Thread) {
      if (shared || !is_native(query.type)) return;
      return add(builder.checks({Rule::AccumulateVector}), threads(kAdders),
                 [type = query.type](Plan& plan) { plan_vector_accumulation(plan, type); });
    }
    const caps::ConstructionQuery* carrier = accumulator_of(query.type, query.scope);
    const MatrixType type{query.type, carrier != nullptr ? carrier->matrix.shape : Shape{16, 16},
                          MatrixUse::Accumulator, query.scope};
    const GroupSizes usual = instance_groups(query.scope);
    const std::uint32_t named = carrier != nullptr ? carrier->group_size : 0;
    const auto groups = [=](std::uint32_t wave_size) {
      std::vector<std::uint32_t> sizes = usual(wave_size);
      if (named != 0 && named % wave_size == 0) sizes.push_back(named);
      return sizes;
    };
    add(builder.checks({shared ? Rule::AccumulateShared : Rule::AccumulateBuffer}), groups,
        [=](Plan& plan) { plan_matrix_accumulation(plan, type, query.destination); });
  }

  // An accumulation names no shape, so it takes one that the device can construct.
  const caps::ConstructionQuery* accumulator_of(ComponentType type, MatrixScope scope) const {
    for (const caps::Configuration& configuration : advertised_) {
      const auto* query = std::get_if<caps::ConstructionQuery>(&configuration.query);
      if (query != nullptr && query->matrix.component == type && query->matrix.scope == scope &&
          query->matrix.use == MatrixUse::Accumulator) {
        return query;
      }
    }
    return nullptr;
  }

  const std::vector<caps::Configuration>& advertised_;
  std::map<caps::Query, std::vector<std::shared_ptr<Launches>>> launches_;
  Cases cases_;
};

}  // namespace

Cases advertised_cases(const std::vector<caps::Configuration>& advertised) {
  return Generator(advertised).cases();
}

}  // namespace tilecheck::cases
