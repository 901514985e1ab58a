#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <optional>
#include <vector>

#include "check/nudge.h"
#include "devices/cpu/linalg/addressing.h"
#include "oracle/aligned.h"
#include "support/bytes.h"

namespace tilecheck::check {
namespace {

using cpu::Caller;
using cpu::Elements;
using cpu::Matrix;
using cpu::MutableElements;
using cpu::MutableMatrix;
using cpu::MutableVectors;
using cpu::Place;
using cpu::Vectors;
using Values = std::vector<double>;

template <typename Operand>
Elements elements_of(const Operand& operand) {
  return {operand.type.component, operand.data};
}

template <typename Operand>
MutableElements target_of(const Operand& operand) {
  return {operand.type.component, operand.data};
}

Values values_of(Elements elements, std::size_t count) {
  Values values(count);
  cpu::convert({ComponentType::F64, reinterpret_cast<std::uint8_t*>(values.data())}, elements,
               count, {});
  return values;
}

// Those of each element of addend + a * b, but for the addend.
std::vector<Terms> terms_of_product(const Values& a, const Values& b, ProductShape shape) {
  const auto [rows, depth, columns] = shape;
  Values column_units(columns, std::numeric_limits<double>::infinity());
  for (std::size_t i = 0; i < b.size(); ++i) {
    column_units[i % columns] = std::min(column_units[i % columns], lowest_bit(b[i]));
  }
  std::vector<Terms> terms;
  terms.reserve(std::size_t{rows} * columns);
  Values sums;
  for (std::size_t row = 0; row < rows; ++row) {
    double row_unit = std::numeric_limits<double>::infinity();
    sums.assign(columns, 0);
    for (std::size_t k = 0; k < depth; ++k) {
      const double factor = std::abs(a[row * depth + k]);
      row_unit = std::min(row_unit, lowest_bit(factor));
      for (std::size_t column = 0; column < columns; ++column) {
        sums[column] += factor * std::abs(b[k * columns + column]);
      }
    }
    for (std::size_t column = 0; column < columns; ++column) {
      terms.push_back({depth, sums[column], row_unit * column_units[column]});
    }
  }
  return terms;
}

bool has_sign_bit(const Values& values) {
  return std::ranges::any_of(values, [](double value) { return std::signbit(value); });
}

// What RDNA3 can lose for each term of an exact sum. An F16 sum rounds it away, unless it is zero.
double unit_of_inversion(ComponentType type, std::uint64_t sum, const Terms& terms) {
  if (type != ComponentType::F16) return ulp(type, terms.magnitude);
  return to_double(type, sum) == 0 ? ulp(ComponentType::F32, terms.magnitude) : 0;
}

class NudgedOperations final : public cpu::Operations {
 public:
  NudgedOperations(Nudge& nudge, const cpu::Profile& profile)
      : Operations(profile.choices), nudge_(nudge), is_measured_(!profile.measured_on.empty()) {}

  void multiply(const Caller& caller, MutableMatrix result, Matrix a, Matrix b,
                const std::optional<Matrix>& accumulator) override {
    Operations::multiply(caller, result, a, b, accumulator);
    if (is_known(unit_of(caller, result.type, a, b), a.type.component, b.type.component)) return;
    move_product(target_of(result), elements_of(a), elements_of(b),
                 accumulator ? std::optional(elements_of(*accumulator)) : std::nullopt,
                 {a.type.shape.rows, a.type.shape.columns, b.type.shape.columns});
  }

  // Each thread's product is moved on its own.
  bool sums_outer_products(const Caller& /*caller*/,
                           const caps::ProductTypes& /*types*/) const override {
    return false;
  }

  void outer_product(const Caller& caller, MutableMatrix result, Vectors a, Vectors b) override {
    Operations::outer_product(caller, result, a, b);
    move_product(target_of(result), elements_of(a), elements_of(b), std::nullopt,
                 {a.type.length, 1, b.type.length});
  }

  void mat_vec(const Caller& caller, MutableVectors result,
               const cpu::MatVecOperands& given) override {
    const MatrixType& matrix = given.matrix.type;
    if (is_known(unit_of(caller, result.type.component, given), matrix.component,
                 given.interpretation)) {
      return Operations::mat_vec(caller, result, given);
    }
    const ProductShape shape{matrix.shape.rows, matrix.shape.columns, result.count};
    cpu::MatVecOperands operands = given;
    operands.interpretation = type_multiplied(given);
    Bytes input(std::size_t{shape.b().elements()} * size_of(operands.interpretation));
    const MutableVectors converted{
        {operands.interpretation, given.input.type.length}, given.input.count, input.data()};
    convert_vectors(caller, converted, given.input);
    operands.input = {converted.type, converted.count, converted.data};
    Operations::mat_vec(caller, result, operands);
    move_product(target_of(result), elements_of(given.matrix), elements_of(converted),
                 given.bias ? std::optional(elements_of(*given.bias)) : std::nullopt, shape);
  }

  void accumulate(const Caller& caller, MutableMatrix result, Matrix accumulator,
                  Matrix addend) override {
    Operations::accumulate(caller, result, accumulator, addend);
    move_sum(target_of(result), elements_of(accumulator), elements_of(addend),
             result.type.shape.elements());
  }

  void accumulate_store(const Caller& caller, Matrix matrix, const Place& place) override {
    add_to_memory(elements_of(matrix), matrix.type.shape, place,
                  [&] { Operations::accumulate_store(caller, matrix, place); });
  }

  void accumulate_vector(const Caller& caller, Vectors vector, const Place& place) override {
    add_to_memory(elements_of(vector), {1, vector.type.length}, place,
                  [&] { Operations::accumulate_vector(caller, vector, place); });
  }

  void fill(const Caller& caller, MutableMatrix result, Elements value) override {
    const Bytes element = converted(result.type.component, value, 1);
    Operations::fill(caller, result, {result.type.component, element.data()});
  }

  void cast(const Caller& caller, MutableMatrix result, Matrix source, bool transpose) override {
    const Bytes elements =
        converted(result.type.component, elements_of(source), source.type.shape.elements());
    source.type.component = result.type.component;
    Operations::cast(caller, result, {source.type, elements.data()}, transpose);
  }

  void convert_vectors(const Caller& /*caller*/, MutableVectors result, Vectors source) override {
    std::ranges::copy(converted(result.type.component, elements_of(source),
                                std::size_t{source.type.length} * source.count),
                      result.data);
  }

 private:
  // A measurement covers every product of one type. Two devices need not choose one wave size.
  bool is_known(const cpu::MatrixUnit* unit, ComponentType a, ComponentType b) const {
    if (unit == nullptr) return is_measured_ && a == b;
    return is_measured_ && unit->source == cpu::Source::Measured && unit->wave_sizes.empty();
  }

  // A float vector is narrowed for an integer matrix, and may be for a narrower float one.
  ComponentType type_multiplied(const cpu::MatVecOperands& operands) const {
    const ComponentType given = operands.interpretation;
    const ComponentType matrix = operands.matrix.type.component;
    if (!is_float(given)) return given;
    if (!is_float(matrix)) return matrix;
    if (size_of(matrix) >= size_of(given)) return given;
    nudge_.mark_as_needed();  // If not in this run, then in a later one.
    return nudge_.setting().reach == Nudge::kWholeReach ? matrix : given;
  }

  template <typename ErrorOf>
  void move_each(MutableElements elements, std::size_t count, const ErrorOf& error_of) const {
    const std::size_t size = size_of(elements.type);
    for (std::size_t i = 0; i < count; ++i) {
      std::uint64_t bits = 0;
      std::memcpy(&bits, elements.data + i * size, size);
      bits = nudge_.moved(elements.type, bits, error_of(i, bits), i);
      std::memcpy(elements.data + i * size, &bits, size);
    }
  }

  // From float to float, either neighbour is legal. Every other conversion has one result.
  Bytes converted(ComponentType type, Elements from, std::size_t count) const {
    Bytes bytes(count * size_of(type));
    cpu::convert({type, bytes.data()}, from, count, choices().arithmetic);
    if (type == from.type || !is_float(type) || !is_float(from.type)) return bytes;
    const Values exact = values_of(from, count);
    move_each({type, bytes.data()}, count, [&](std::size_t i, std::uint64_t bits) {
      const double value = to_double(type, bits);
      return value == exact[i] ? 0 : ulp(type, value);
    });
    return bytes;
  }

  void move_product(MutableElements result, Elements a, Elements b,
                    const std::optional<Elements>& addend, ProductShape shape) const {
    if (!is_float(result.type)) return;
    const Values left = values_of(a, shape.a().elements());
    const Values right = values_of(b, shape.b().elements());
    std::vector<Terms> terms = terms_of_product(left, right, shape);
    const Values addends = addend ? values_of(*addend, terms.size()) : Values();
    for (std::size_t i = 0; i < addends.size(); ++i) terms[i].add(addends[i]);
    const auto alignment = oracle::alignment_bits(a.type, b.type, result.type);
    const bool has_signs = has_sign_bit(left) || has_sign_bit(right) || has_sign_bit(addends);
    move_each(result, terms.size(), [&](std::size_t i, std::uint64_t bits) {
      const double error = nudge_.error_of_sum(result.type, terms[i]);
      if (!alignment || !std::isnormal(terms[i].magnitude)) return error;
      const double cut = std::ldexp(1.0, std::ilogb(terms[i].magnitude) - *alignment);
      const double inverted = has_signs ? unit_of_inversion(result.type, bits, terms[i]) : 0;
      const std::uint32_t count = std::min(terms[i].count + 1, nudge_.setting().reach);
      return std::max(error, count * (cut > terms[i].unit ? std::max(cut, inverted) : inverted));
    });
  }

  void move_sum(MutableElements result, Elements a, Elements b, std::size_t count) const {
    if (!is_float(result.type)) return;
    const Values first = values_of(a, count);
    const Values second = values_of(b, count);
    move_each(result, count, [&](std::size_t i, std::uint64_t /*bits*/) {
      Terms terms;
      terms.add(first[i]);
      terms.add(second[i]);
      return nudge_.error_of_sum(result.type, terms);
    });
  }

  template <typename Add>
  void add_to_memory(Elements addend, Shape shape, const Place& place, const Add& add) const {
    Bytes before(std::size_t{shape.elements()} * size_of(place.stored));
    Bytes after(before.size());
    cpu::read_elements(before.data(), shape, place, choices());
    add();
    cpu::read_elements(after.data(), shape, place, choices());
    move_sum({place.stored, after.data()}, {place.stored, before.data()}, addend, shape.elements());
    cpu::write_elements(after.data(), shape, place, choices());
  }

  Nudge& nudge_;
  bool is_measured_;
};

}  // namespace

std::unique_ptr<cpu::Operations> nudged_operations(Nudge& nudge, const cpu::Profile& profile) {
  return std::make_unique<NudgedOperations>(nudge, profile);
}

}  // namespace tilecheck::check
