#include "cases/shaders/element_access.h"

#include "cases/families/family.h"

namespace tilecheck::cases {
namespace {

using enum ComponentType;

struct Element {
  Expr index;
  Expr row;
  Expr column;
};

Expr address_of(const Region& region, const Expr& matrix, const Element& at) {
  const kernel::Place place = region.place(matrix);
  const bool by_rows = region.layout == MatrixLayout::RowMajor;
  return place.offset + (by_rows ? at.row : at.column) * place.stride +
         (by_rows ? at.column : at.row) * size_of(region.type);
}

// Walks a thread's elements. An element that is wrong in one thread may be right in another that
// holds it too, so a thread that meets one leaves a record, which fails the case.
class Walk {
 public:
  Walk(Plan& plan, Shape shape)
      : plan_(plan), shape_(shape), record_(plan.output("stray", U32, {1, 4})) {
    plan.data([record = record_](Data& data) {
      const Matrix none = oracle::filled(U32, record.shape, ~0U);
      data.put(record, none);
      data.expect(record, same_bits(none), {},
                  {.label = "the thread, index, row and column of a wrong element, if any",
                   .rule = Rule::GetCoordinate});
    });
  }

  void each(const Expr& matrix, const std::function<void(const Element&)>& body) const {
    kernel::Builder& shader = plan_.shader();
    shader.loop("i", 0, shader.length("count", matrix), 1, [&](const Expr& i) {
      const Expr coordinate = shader.get_coordinate("at", matrix, i);
      const Element at{i, element(coordinate, 0), element(coordinate, 1)};
      shader.when(
          less(at.row, shape_.rows) & less(at.column, shape_.columns), [&] { body(at); },
          [&] { record(at); });
    });
  }

  // A NaN passes here, and is judged by its bits.
  void require_equal(const Element& at, const Expr& a, const Expr& b) const {
    plan_.shader().when(less(a, b) | less(b, a), [&] { record(at); });
  }

 private:
  void record(const Element& at) const {
    const std::array facts = {builtin(Builtin::DispatchThreadId), at.index, at.row, at.column};
    for (std::uint32_t i = 0; i < facts.size(); ++i) {
      plan_.shader().store(record_.buffer.bound, record_.offset_parameter + 4 * i, facts[i]);
    }
  }

  Plan& plan_;
  Shape shape_;
  Region record_;
};

}  // namespace

void plan_get(Plan& plan, const ElementAccess& test) {
  const auto [component, shape, use, scope] = test.type;
  const std::uint32_t count = test.waves * test.groups;
  const Region source =
      plan.input("source", component, shape, {.layout = test.layout, .count = count});
  const Region result = plan.output("result", component, shape, {.count = count});
  plan.dispatch(test.groups);

  kernel::Builder& shader = plan.shader();
  const Expr mine = shader.declare("mine", instance_index(scope));
  const Expr matrix = plan.load(source, use, scope, mine);
  const Walk walk(plan, shape);
  walk.each(matrix, [&](const Element& at) {
    const Expr value = shader.get("value", matrix, at.index);
    shader.store(result.buffer.bound, address_of(result, mine, at), value);
    walk.require_equal(
        at, value,
        shader.load("in_memory", source.type, source.buffer.bound, address_of(source, mine, at)));
  });

  plan.data([=](Data& data) {
    for (std::uint32_t i = 0; i < count; ++i) {
      const Matrix values = moved_values(data.random(), source.type, source.shape, test.values);
      data.put(source, values, i);
      data.expect(result, unchanged(values), {element_of(source, i)}, {.index = i});
    }
  });
}

void plan_set(Plan& plan, const ElementAccess& test) {
  const auto [component, shape, use, scope] = test.type;
  const std::uint32_t count = test.waves * test.groups;
  const Region source = plan.input("source", component, shape, {.count = count});
  const Region fresh = plan.input("fresh", component, shape, {.count = count});
  const Arrangement stored{.layout = test.layout, .count = count};
  const Region half = plan.output("half_set", component, shape, stored);
  const Region whole = plan.output("all_set", component, shape, stored);
  const Region original = plan.output("original", component, shape, stored);
  plan.dispatch(test.groups);

  kernel::Builder& shader = plan.shader();
  const Expr mine = shader.declare("mine", instance_index(scope));
  const Expr loaded = plan.load(source, use, scope, mine);
  const Expr copy = shader.declare("copy", loaded);
  const Walk walk(plan, shape);
  for (const std::uint32_t parity : {0U, 1U}) {
    walk.each(copy, [&](const Element& at) {
      shader.when(equal((at.row + at.column) % 2, parity), [&] {
        const Expr value =
            shader.load("value", fresh.type, fresh.buffer.bound, address_of(fresh, mine, at));
        shader.set(copy, at.index, value);
        walk.require_equal(at, value, shader.get("read_back", copy, at.index));
      });
    });
    plan.store(parity == 0 ? half : whole, copy, mine);
  }
  plan.store(original, loaded, mine);

  plan.data([=](Data& data) {
    for (std::uint32_t i = 0; i < count; ++i) {
      const Matrix before = distinct_values(data.random(), source.type, source.shape);
      const Matrix after = moved_values(data.random(), source.type, source.shape, test.values);
      data.put(source, before, i);
      data.put(fresh, after, i);
      oracle::AcceptableMatrix mixed = unchanged(after);
      data.expect(whole, mixed, {element_of(fresh, i)}, {.index = i});
      oracle::for_each_coordinate(source.shape, [&](Coordinate at) {
        if ((at.row + at.column) % 2 == 0) return;
        mixed.at(at) = oracle::Acceptable::exactly(before.bits_at(at));
      });
      data.expect(half, std::move(mixed), {element_of(source, i), element_of(fresh, i)},
                  {.index = i});
      data.expect(original, same_bits(before), {element_of(source, i)},
                  {.index = i, .rule = Rule::MatrixIsValue});
    }
  });
}

}  // namespace tilecheck::cases
