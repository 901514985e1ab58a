#include "cases/shaders/contention.h"

#include <algorithm>

#include "cases/data/matrix_types.h"
#include "cases/families/family.h"

namespace tilecheck::cases {
namespace {

// Contender c adds addend c % kAddends at place c % kPlaces. The two have no common factor.
constexpr std::uint32_t kAddends = 7;
constexpr std::uint32_t kPlaces = 3;
constexpr std::uint32_t kWavesPerGroup = 4;
// No multiple of a wave beyond 8 lanes, so the last wave is partly idle.
constexpr std::uint32_t kThreadsPerGroup = 40;
constexpr std::uint32_t kMaxGroups = 300;

// The destinations, in bytes. A line is a row, or a column of a column-major matrix.
struct Geometry {
  Shape lines;
  std::uint32_t element = 0;
  std::uint32_t stride = 0;
  std::uint32_t places = 1;
  std::uint32_t step = 0;  // From one place to the next.

  std::uint32_t span() const { return (lines.rows - 1) * stride + lines.columns * element; }
  // The lines of one matrix that holds all the places.
  Shape canvas() const {
    const std::uint32_t bytes = (places - 1) * step + span();
    if (lines.rows == 1) return {1, bytes / element};
    return {divide_up(bytes, stride), stride / element};
  }
};

Geometry geometry_of(const Contention& test, Spread spread) {
  const Shape shape = test.type.shape;
  Geometry at{test.layout == MatrixLayout::ColMajor ? shape.transposed() : shape,
              size_of(test.type.component)};
  at.stride = at.lines.columns * at.element;
  if (test.addend == Addend::OuterProduct) return at;
  at.stride = round_up(at.stride, kStrideAlignment) +
              (spread == Spread::Neighbouring ? 0 : kStrideAlignment);
  if (spread == Spread::Same) return at;
  const std::uint32_t unit =
      test.addend == Addend::Vector ? kVectorAccumulateAlignment : kMatrixAlignment;
  at.places = kPlaces;
  at.step = spread == Spread::Overlapping ? unit : round_up(at.span(), unit);
  return at;
}

// Enough for every spread, so that they share a shader.
std::uint32_t shared_bytes(const Contention& test) {
  if (!is_shared(test.destination)) return 0;
  const Geometry at = geometry_of(test, Spread::Same);
  return std::max(test.offset, Contention().offset) +
         kPlaces * round_up(at.lines.rows * at.stride, kMatrixAlignment) + at.stride +
         kMatrixAlignment;
}

std::uint64_t largest_amount(const Contention& test) {
  return whole_limit(test.type.component) / (test.contenders + 1);
}

// Floats count in quarters, which an integer addition of their bits or values gets wrong.
std::int32_t exponent_of(const Contention& test) {
  if (!is_float(test.type.component)) return 0;
  return test.amounts == Amounts::Subnormal
             ? oracle::smallest_positive(test.type.component).exponent()
             : -2;
}

// Each element has amounts of its own, so a lost and a doubled update cannot cancel in all of them.
Matrix amounts(Random& random, ComponentType type, Shape shape, std::uint64_t most,
               std::int32_t exponent) {
  return oracle::matrix_of(type, shape, [&](Coordinate) {
    const bool negative = !is_unsigned(type) && random.below(3) == 0;
    return Number(negative, 1 + random.below(most), exponent);
  });
}

Matrix terms(Random& random, const Contention& test, Shape shape) {
  Matrix matrix =
      amounts(random, test.type.component, shape, largest_amount(test), exponent_of(test));
  if (test.amounts != Amounts::NonFinite) return matrix;
  const std::array specials = {Number(0), Number::infinity(), Number::nan()};
  for (oracle::Bits& bits : matrix.bits) {
    const std::size_t pick = random.below(32);
    if (pick < specials.size()) bits = encode(matrix.type, specials[pick]);
  }
  return matrix;
}

// One element's sum. No term is negative infinity.
class Total {
 public:
  void add(const Number& term, std::uint32_t times = 1) {
    if (term.is_finite()) {
      finite_.add(term, times);
    } else if (!non_finite_ || term.is_nan()) {
      non_finite_ = term;
    }
  }

  Number value(ComponentType type) const { return non_finite_.value_or(finite_.total(type)); }

 private:
  oracle::Sum finite_;
  std::optional<Number> non_finite_;
};

// The same amounts in the matrix's own type. A float that becomes an integer is a quarter off, so
// that it gives the same sum whether it is rounded before or after the addition.
Matrix before_conversion(Random& random, const Matrix& addend, ComponentType type) {
  if (!is_float(type) || is_float(addend.type)) return retyped(addend, type);
  return oracle::matrix_of(type, addend.shape, [&](Coordinate at) {
    return addend.at(at) + Number(random.below(2) == 0, 1, -2);
  });
}

// Each of these adds a contender's operand to the shader, and gives a function that makes the data
// of the first `count` and returns what they add.
struct Operand {
  Expr value;
  std::function<std::vector<Matrix>(Data&, std::uint32_t count)> fill;
  Inputs inputs;  // Of an element of what is added.
};

// A few contenders do not reach all the addends.
Region used(Region addends, const Contention& test) {
  const std::uint32_t count = std::min(kAddends, test.contenders);
  if (addends.holds_vectors) return addends.rows(0, count);
  addends.count = count;
  return addends;
}

Operand matrix_operand(Plan& plan, const Contention& test, const Expr& which) {
  const Region region = plan.input("addend", test.source.value_or(test.type.component),
                                   test.type.shape, {.count = kAddends});
  return {plan.load(region, MatrixUse::Accumulator, test.type.scope, which),
          [=](Data& data, std::uint32_t count) {
            std::vector<Matrix> addends;
            addends.reserve(count);
            for (std::uint32_t i = 0; i < count; ++i) {
              const Matrix& addend = addends.emplace_back(terms(data.random(), test, region.shape));
              data.put(region,
                       test.source ? before_conversion(data.random(), addend, region.type) : addend,
                       i);
            }
            return addends;
          },
          with_each({}, element_of, used(region, test))};
}

Operand vector_operand(Plan& plan, const Contention& test, const Expr& which) {
  const Region region =
      plan.input_vectors("addend", {test.type.component, test.type.shape.columns}, kAddends);
  return {plan.load_vector(region, which),
          [=](Data& data, std::uint32_t count) {
            const Matrix rows = terms(data.random(), test, region.shape);
            data.put(region, rows);
            std::vector<Matrix> addends;
            addends.reserve(count);
            for (std::uint32_t i = 0; i < count; ++i) {
              addends.push_back(block(rows, {i, 0}, test.type.shape));
            }
            return addends;
          },
          {column_of(used(region, test))}};
}

Operand outer_operand(Plan& plan, const Contention& test, const Expr& which) {
  const ComponentType input = test.source.value_or(test.type.component);
  const Region left = plan.input_vectors("left", {input, test.type.shape.rows}, kAddends);
  const Region right = plan.input_vectors("right", {input, test.type.shape.columns}, kAddends);
  const Expr a = plan.load_vector(left, which);
  const Expr b = plan.load_vector(right, which);
  return {plan.shader().outer_product("product", test.type.component, a, b),
          [=](Data& data, std::uint32_t count) {
            // Each product is exact in the vectors' type too.
            const std::uint64_t most = std::min(largest_amount(test), whole_limit(input));
            const std::uint64_t factor = std::min<std::uint64_t>(most, 3);
            const Matrix u = amounts(data.random(), input, left.shape, factor, 0);
            const Matrix v =
                amounts(data.random(), input, right.shape, most / factor, exponent_of(test));
            data.put(left, u);
            data.put(right, v);
            std::vector<Matrix> addends;
            addends.reserve(count);
            for (std::uint32_t i = 0; i < count; ++i) {
              addends.push_back(oracle::matrix_of(
                  test.type.component, test.type.shape,
                  [&](Coordinate at) { return u.at({i, at.row}) * v.at({i, at.column}); }));
            }
            return addends;
          },
          {column_for_row(used(left, test)), column_of(used(right, test))}};
}

Operand operand_of(Plan& plan, const Contention& test, const Expr& which) {
  if (test.addend == Addend::Matrix) return matrix_operand(plan, test, which);
  return test.addend == Addend::Vector ? vector_operand(plan, test, which)
                                       : outer_operand(plan, test, which);
}

// A vector may overwrite its padding, even where that holds elements of the next place.
void allow_padding(Data& data, const Geometry& at, const Region& total, std::uint32_t places,
                   oracle::AcceptableMatrix& sums) {
  for (std::uint32_t place = 0; place < places; ++place) {
    const std::uint64_t end = place * at.step + at.span();
    data.leave_open(total.buffer, total.first.offset + end,
                    total.first.offset + end_of_padding(end));
    const std::uint64_t last =
        std::min<std::uint64_t>(end_of_padding(end) / at.element, sums.elements.size());
    for (std::uint64_t i = end / at.element; i < last; ++i) {
      sums.elements[i] = oracle::Acceptable::anything(sums.type);
    }
  }
}

// Which element of an addend at this place lands on this element of the total.
std::optional<Coordinate> landing_on(const Geometry& at, bool by_columns, std::uint32_t place,
                                     Coordinate element) {
  if (by_columns) std::swap(element.row, element.column);
  const std::uint32_t byte = (element.row * at.canvas().columns + element.column) * at.element;
  if (byte < place * at.step) return std::nullopt;
  const std::uint32_t within = byte - place * at.step;
  const Coordinate in{within / at.stride, within % at.stride / at.element};
  if (in.row >= at.lines.rows || in.column >= at.lines.columns) return std::nullopt;
  return by_columns ? Coordinate{in.column, in.row} : in;
}

Inputs inputs_of_total(const Contention& test, const Region& total, const Inputs& of_addends) {
  const Geometry at = geometry_of(test, test.spread);
  const bool by_columns = test.layout == MatrixLayout::ColMajor;
  Inputs inputs = {element_of(total)};
  for (std::uint32_t place = 0; place < std::min(at.places, test.contenders); ++place) {
    for (const oracle::Input& input : of_addends) {
      inputs.emplace_back(input).part = [=, part = input.part](Coordinate element) {
        const std::optional<Coordinate> in = landing_on(at, by_columns, place, element);
        return in ? part(*in) : oracle::Block();
      };
    }
  }
  return inputs;
}

void expect_total(Data& data, const Contention& test, const Region& total,
                  const std::vector<Matrix>& addends, const Inputs& of_addends) {
  const Geometry at = geometry_of(test, test.spread);
  const auto by_lines = [&](const Matrix& matrix) {
    return test.layout == MatrixLayout::ColMajor ? transposed(matrix) : matrix;
  };
  const Matrix start = terms(data.random(), test, at.canvas());
  data.put(total, by_lines(start));

  std::vector<Total> sums(start.bits.size());
  const std::uint32_t period = kAddends * at.places;
  for (std::uint32_t contender = 0; contender < std::min(period, test.contenders); ++contender) {
    const Matrix addend = by_lines(addends[contender % kAddends]);
    const std::uint32_t times = divide_up(test.contenders - contender, period);
    oracle::for_each_coordinate(at.lines, [&](Coordinate in) {
      const std::uint32_t line = contender % at.places * at.step + in.row * at.stride;
      sums[line / at.element + in.column].add(addend.at(in), times);
    });
  }
  oracle::AcceptableMatrix expected =
      same_values(by_lines(oracle::matrix_of(total.type, start.shape, [&](Coordinate in) {
        Total& sum = sums[in.row * start.shape.columns + in.column];
        sum.add(start.at(in));
        return sum.value(total.type);
      })));
  if (test.addend == Addend::Vector) {
    allow_padding(data, at, total, std::min(at.places, test.contenders), expected);
  }
  data.expect(total, std::move(expected), inputs_of_total(test, total, of_addends));
}

// Who takes part in one group.
struct Members {
  Expr mine;
  std::uint32_t count;
};

Members members_of(Plan& plan, const Contention& test) {
  if (test.type.scope == MatrixScope::ThreadGroup) return {0, 1};
  if (test.type.scope == MatrixScope::Wave) {
    return {builtin(Builtin::GroupWaveIndex), test.largest_group ? plan.waves() : kWavesPerGroup};
  }
  // From the last thread down, so that few contenders leave the first lanes idle.
  const std::uint32_t count = test.largest_group ? plan.group_size() : kThreadsPerGroup;
  return {Expr(count - 1) - builtin(Builtin::GroupIndex), count};
}

void plan_contention(Plan& plan, const Contention& test) {
  const Geometry at = geometry_of(test, test.spread);
  const Shape canvas =
      test.layout == MatrixLayout::ColMajor ? at.canvas().transposed() : at.canvas();
  const Region total =
      plan.matrices(plan.buffer("total", Access::Writable, shared_bytes(test)), "total",
                    test.type.component, canvas, {test.layout, test.offset, 0});

  const Members members = members_of(plan, test);
  const std::uint32_t groups =
      is_shared(test.destination)
          ? 1
          : std::clamp(divide_up(test.contenders, members.count), 2U, kMaxGroups);
  plan.dispatch(groups);
  const Expr group_count = plan.parameter("groups", groups);
  const Expr contenders = plan.parameter("contenders", test.contenders);
  const Expr places = plan.parameter("places", at.places);
  const Expr step =
      plan.parameter("step", is_shared(test.destination) ? at.step / at.element : at.step);

  kernel::Builder& shader = plan.shader();
  const RegionInMemory memory(plan, total, test.destination);
  const Expr first = members.mine * group_count + builtin(Builtin::GroupId);
  shader.loop("contender", first, contenders, group_count * members.count, [&](const Expr& c) {
    const Operand operand = operand_of(plan, test, c % kAddends);
    kernel::Place place = memory.place();
    if (test.addend != Addend::OuterProduct) {
      place.offset = place.offset + c % places * step;
    }
    place.alignment = test.alignment;
    if (test.addend == Addend::Vector) {
      shader.interlocked_accumulate(total.buffer.bound, place.offset, operand.value);
    } else {
      shader.interlocked_accumulate(operand.value, place, test.type.component);
    }
    plan.data([=](Data& data) {
      expect_total(data, test, total, operand.fill(data, std::min(kAddends, test.contenders)),
                   operand.inputs);
    });
  });
  memory.write_back();
}

Rule rule_of(const Contention& test) {
  if (test.addend == Addend::Vector) return Rule::AccumulateVector;
  if (test.addend == Addend::OuterProduct) return Rule::AccumulateThread;
  if (!is_shared(test.destination)) return Rule::AccumulateBuffer;
  return test.source ? Rule::AccumulateSharedConverts : Rule::AccumulateShared;
}

}  // namespace

bool is_possible(const Contention& contention) {
  const Geometry at = geometry_of(contention, contention.spread);
  const ComponentType type = contention.type.component;
  if (contention.spread != Spread::Same && at.places == 1) return false;
  if (contention.spread == Spread::Overlapping && at.span() <= at.step) return false;
  if (contention.amounts != Amounts::Ordinary && (!is_float(type) || contention.source))
    return false;
  if (contention.amounts == Amounts::Subnormal && oracle::may_flush_subnormals(type)) return false;
  return largest_amount(contention) > 0 && can_hold(contention.destination, type) &&
         shared_bytes(contention) <= kDefaultGroupSharedBytes;
}

Case contention_case(CaseBuilder builder, const Contention& contention) {
  builder.checks({rule_of(contention), scope_rule(contention.type.scope)});
  check_array_rules(builder, contention.destination);
  GroupSizes sizes = contention.type.scope == MatrixScope::Thread
                         ? threads(kThreadsPerGroup)
                         : groups_for(contention.type.scope, kWavesPerGroup);
  if (contention.largest_group) sizes = groups_of(GroupForm::Largest);
  return builder.runs(std::move(sizes), [=](Plan& plan) { plan_contention(plan, contention); });
}

}  // namespace tilecheck::cases
