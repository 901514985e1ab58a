// Waves, threads and groups that accumulate into the same elements. The values are those of DXC's
// contention tests; the offsets and strides are legal ones.
#include "cases/families/family.h"
#include "cases/shaders/shared_mirror.h"

namespace tilecheck::cases {
namespace {

using enum ComponentType;
using enum MatrixScope;

enum class Target : std::uint8_t { Buffer, GroupShared, Vector };

enum class Adders : std::uint8_t {
  Single,    // The control: one wave or thread, so nothing contends.
  Equal,     // All add the same values.
  Distinct,  // Adder n adds n + 1 times them, so a lost and a doubled update cannot cancel.
};

std::string_view name(Target target) {
  if (target == Target::Vector) return "vector";
  return target == Target::Buffer ? "buffer" : "group_shared";
}

std::string_view name(Adders adders) {
  if (adders == Adders::Single) return "single";
  return adders == Adders::Equal ? "equal" : "distinct";
}

struct Contention {
  Target target;
  ComponentType type;
  Shape shape;
  Adders adders;

  std::uint32_t groups() const {
    return adders == Adders::Single || target == Target::GroupShared ? 1 : 2;
  }
  std::uint32_t per_group() const {
    if (adders == Adders::Single) return 1;
    return target == Target::Vector ? 8 : 2;
  }
  std::uint32_t count() const { return groups() * per_group(); }

  Number start(Coordinate at) const {
    if (target == Target::Vector) return type == F16 ? 20 + at.column : 100 * (at.column + 1);
    return type == F32 ? 1 : 7;
  }
  Number addend(std::uint32_t adder, Coordinate at) const {
    const Number weight = adders == Adders::Distinct ? adder + 1 : 1;
    const Number position = at.row * shape.columns + at.column + 1;
    if (type == F32) return weight * 0.5;
    return weight * (target == Target::Vector && at.column % 2 == 1 ? -position : position);
  }
};

void expect_total(Data& data, const Contention& test, const Region& total,
                  const std::vector<Matrix>& addends, Inputs inputs) {
  const Matrix start =
      oracle::matrix_of(test.type, test.shape, [&](Coordinate at) { return test.start(at); });
  data.put(total, start);
  data.expect(total, same_values(exact_sum(start, addends)), std::move(inputs));
}

std::vector<Matrix> addends_of(const Contention& test) {
  std::vector<Matrix> addends;
  addends.reserve(test.count());
  for (std::uint32_t adder = 0; adder < test.count(); ++adder) {
    addends.push_back(oracle::matrix_of(test.type, test.shape,
                                        [&](Coordinate at) { return test.addend(adder, at); }));
  }
  return addends;
}

void plan_matrices(Plan& plan, const Contention& test) {
  const Region addend = plan.input("addend", test.type, test.shape, {.count = test.count()});
  const Region total = plan.output("total", test.type, test.shape);
  const Expr mine = plan.load(addend, MatrixUse::Accumulator, Wave, instance_index(Wave));
  if (test.target == Target::Buffer) {
    plan.accumulate(total, mine);
  } else {
    const SharedMirror shared(plan, total);
    plan.shader().interlocked_accumulate(mine, shared.place());
    shared.write_back();
  }
  plan.data([=](Data& data) {
    const std::vector<Matrix> addends = addends_of(test);
    for (std::uint32_t i = 0; i < addends.size(); ++i) data.put(addend, addends[i], i);
    expect_total(data, test, total, addends, with_each({element_of(total)}, element_of, addend));
  });
}

void plan_vectors(Plan& plan, const Contention& test) {
  const VectorType type{test.type, test.shape.columns};
  const Region addend = plan.input_vectors("addend", type, test.count());
  const Region total = plan.output_vectors("total", type);
  plan.accumulate(total, plan.load_vector(addend, instance_index(Thread)));
  plan.data([=](Data& data) {
    data.put(addend, oracle::matrix_of(test.type, addend.shape, [&](Coordinate at) {
               return test.addend(at.row, {0, at.column});
             }));
    expect_total(data, test, total, addends_of(test), {element_of(total), column_of(addend)});
  });
}

Case contention(const Contention& test) {
  const bool vector = test.target == Target::Vector;
  const Rule matrix_rule =
      test.target == Target::Buffer ? Rule::AccumulateBuffer : Rule::AccumulateShared;
  CaseBuilder builder("seed.contention", "interlocked_accumulate");
  builder.with("destination", name(test.target)).with("type", test.type);
  builder.with("shape", test.shape).note("scope", vector ? Thread : Wave);
  builder.variant("adders", name(test.adders)).note("groups", std::to_string(test.groups()));
  builder.checks({vector ? Rule::AccumulateVector : matrix_rule});
  const char* adder = vector ? "thread" : "wave";
  builder.purpose(
      test.adders == Adders::Single
          ? fmt::format("The control: one {} accumulates, with no contention.", adder)
          : fmt::format("{} {}s in {} add {} amounts to the same elements.", test.count(), adder,
                        test.groups() == 1 ? "one group" : "two groups", name(test.adders)));
  return builder.runs(vector ? threads(test.per_group()) : waves(test.per_group()),
                      [=](Plan& plan) {
                        plan.dispatch(test.groups());
                        vector ? plan_vectors(plan, test) : plan_matrices(plan, test);
                      });
}

}  // namespace

Cases seed_contention_cases() {
  const std::vector<Shape> matrices = {{4, 8}, {8, 8}, {16, 16}};
  const std::vector<Shape> vectors = {{1, 8}};
  Cases cases;
  for (const Target target : {Target::Buffer, Target::GroupShared, Target::Vector}) {
    for (const ComponentType type : {target == Target::Buffer ? F32 : F16, I32}) {
      for (const Shape shape : target == Target::Vector ? vectors : matrices) {
        for (const Adders adders : {Adders::Single, Adders::Equal, Adders::Distinct}) {
          cases.push_back(contention({target, type, shape, adders}));
        }
      }
    }
  }
  return cases;
}

}  // namespace tilecheck::cases
