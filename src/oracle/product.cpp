#include "oracle/product.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <boost/multiprecision/cpp_int.hpp>
#include <limits>
#include <string>

#include "oracle/aligned.h"
#include "oracle/case_error.h"
#include "oracle/sum.h"

namespace tilecheck::oracle {
namespace {

using Int128 = __int128_t;
using BigInt = boost::multiprecision::number<boost::multiprecision::cpp_int_backend<>,
                                             boost::multiprecision::et_off>;

// digits * 2^exponent, of any length.
struct Wide {
  BigInt digits;
  std::int32_t exponent = 0;

  static Wide of(const Number& value) {
    const BigInt magnitude = value.magnitude();
    return {value.negative() ? -magnitude : magnitude, value.exponent()};
  }
  BigInt digits_at(std::int32_t finer) const {
    return digits * (BigInt(1) << static_cast<unsigned>(exponent - finer));
  }
  Wide operator+(const Wide& other) const {
    const std::int32_t finer = std::min(exponent, other.exponent);
    return {digits_at(finer) + other.digits_at(finer), finer};
  }
  Wide operator-(const Wide& other) const { return *this + Wide{-other.digits, other.exponent}; }
  Wide scaled(std::int32_t power) const { return {digits, exponent + power}; }
  Wide abs() const { return {digits < 0 ? -digits : digits, exponent}; }

  // Cut to 64 bits, the last of which is set if any was lost. A float then rounds as if none was.
  Number shortened() const {
    if (digits == 0) return {};
    const BigInt magnitude = abs().digits;
    const unsigned excess = std::max(msb(magnitude), 63U) - 63;
    const std::uint64_t sticky = lsb(magnitude) < excess ? 1 : 0;
    return {digits < 0, static_cast<std::uint64_t>(magnitude >> excess) | sticky,
            exponent + static_cast<std::int32_t>(excess)};
  }
};

// The terms of one element: their total, the total of their magnitudes, both in units of
// 2^quantum, and how many are not zero.
template <typename Int>
struct Dot {
  Int total = 0;
  Int magnitude = 0;
  std::uint32_t terms = 0;
  std::int32_t quantum = 0;
};

// The rows of an operand, each to be scaled to whole numbers. What is not finite counts as zero.
class Lines {
 public:
  template <typename Adjust>
  Lines(const Matrix& matrix, const Adjust& adjust) : length_(matrix.shape.columns) {
    values_.reserve(matrix.bits.size());
    for (std::uint32_t row = 0; row < matrix.shape.rows; ++row) {
      std::optional<std::int32_t> quantum;
      std::int32_t top = std::numeric_limits<std::int32_t>::min();
      for (std::uint32_t k = 0; k < length_; ++k) {
        const Number raw = matrix.at({row, k});
        const Number& value = values_.emplace_back(raw.is_finite() ? adjust(raw) : Number());
        if (value.is_zero()) continue;
        quantum = std::min(quantum.value_or(value.exponent()), value.exponent());
        top = std::max(top, value.top());
      }
      quanta_.push_back(quantum.value_or(0));
      if (quantum) width_ = std::max(width_, top - *quantum);
    }
  }
  explicit Lines(const Matrix& matrix) : Lines(matrix, [](const Number& value) { return value; }) {}

  std::uint32_t length() const { return length_; }
  std::int32_t width() const { return width_; }
  const std::vector<std::int32_t>& quanta() const { return quanta_; }

  template <typename Int>
  std::vector<Int> whole_numbers() const {
    std::vector<Int> numbers(values_.size());
    for (std::size_t i = 0; i < values_.size(); ++i) {
      const Number& value = values_[i];
      if (value.is_zero()) continue;
      const auto shift = static_cast<unsigned>(value.exponent() - quanta_[i / length_]);
      const Int magnitude = static_cast<Int>(value.magnitude()) << shift;
      numbers[i] = value.negative() ? -magnitude : magnitude;
    }
    return numbers;
  }

 private:
  std::uint32_t length_;
  std::int32_t width_ = 0;
  std::vector<Number> values_;
  std::vector<std::int32_t> quanta_;
};

// Of a number that is not zero.
template <typename Int>
unsigned trailing_zeros(const Int& value) {
  if constexpr (std::is_same_v<Int, BigInt>) {
    return lsb(value);
  } else {
    const auto low = static_cast<std::uint64_t>(value);
    if (low != 0) return std::countr_zero(low);
    return 64 + std::countr_zero(static_cast<std::uint64_t>(static_cast<Int128>(value) >> 64));
  }
}

template <typename Int>
Dot<Int> dot_of(const Int* a, const Int* b, std::size_t length, std::int32_t quantum) {
  Dot<Int> dot{.quantum = quantum};
  Int used_bits = 0;
  for (std::size_t k = 0; k < length; ++k) {
    if (!std::is_same_v<Int, std::int64_t> && (a[k] == 0 || b[k] == 0)) continue;
    const Int term = a[k] * b[k];
    const Int size = term < 0 ? -term : term;
    dot.total += term;
    dot.magnitude += size;
    dot.terms += term != 0 ? 1 : 0;
    used_bits |= size;
  }
  if (dot.terms == 0) return dot;
  // The terms may lie on a coarser grid than the lines that they come from.
  const unsigned coarser = trailing_zeros(used_bits);
  dot.total = dot.total < 0 ? -(-dot.total >> coarser) : dot.total >> coarser;
  dot.magnitude >>= coarser;
  dot.quantum += static_cast<std::int32_t>(coarser);
  return dot;
}

template <typename Int, typename Visit>
void dots_in(const Lines& rows, const Lines& columns, const Visit& visit) {
  const std::vector<Int> a = rows.whole_numbers<Int>();
  const std::vector<Int> b = columns.whole_numbers<Int>();
  const std::size_t length = rows.length();
  for (std::size_t i = 0; i < rows.quanta().size(); ++i) {
    for (std::size_t j = 0; j < columns.quanta().size(); ++j) {
      visit(dot_of(&a[i * length], &b[j * length], length, rows.quanta()[i] + columns.quanta()[j]));
    }
  }
}

// Row by row, in the narrowest integer that cannot overflow when two totals are added.
template <typename Visit>
void for_each_dot(const Lines& rows, const Lines& columns, const Visit& visit) {
  const auto width = rows.width() + columns.width() + std::bit_width(rows.length()) + 1;
  if (width < 64) return dots_in<std::int64_t>(rows, columns, visit);
  if (width < 128) return dots_in<Int128>(rows, columns, visit);
  dots_in<BigInt>(rows, columns, visit);
}

// None if it is longer than any type can hold exactly.
template <typename Int>
std::optional<Number> short_number(const Int& magnitude, std::int32_t exponent) {
  const auto low = static_cast<std::uint64_t>(magnitude & static_cast<Int>(~std::uint64_t{0}));
  if (static_cast<Int>(low) != magnitude) return std::nullopt;
  return Number(false, low, exponent);
}

template <typename Int>
BigInt big(const Int& value) {
  if constexpr (std::is_same_v<Int, Int128>) {
    return BigInt(static_cast<std::int64_t>(value >> 64)) * (BigInt(1) << 64) +
           static_cast<std::uint64_t>(value);
  } else {
    return value;
  }
}

std::vector<Dot<BigInt>> big_dots(const Lines& rows, const Lines& columns) {
  std::vector<Dot<BigInt>> dots;
  for_each_dot(rows, columns, [&](const auto& dot) {
    dots.push_back({big(dot.total), big(dot.magnitude), dot.terms, dot.quantum});
  });
  return dots;
}

Shape result_shape(const Product& product) {
  const Shape shape{product.a.shape.rows, product.b.shape.columns};
  if (product.a.shape.columns != product.b.shape.rows ||
      (product.addend && product.addend->shape != shape)) {
    throw CaseError("the shapes of a product's operands do not agree");
  }
  return shape;
}

bool may_flush(ComponentType type, const Latitude& latitude) {
  return may_flush_subnormals(type) || latitude.fast_math;
}

bool may_be_flushed(ComponentType type, const Number& value, const Latitude& latitude = {}) {
  return may_flush(type, latitude) && is_subnormal(type, value);
}

void require_plain_numbers(const Matrix& matrix) {
  if (!is_float(matrix.type)) return;
  for (const Bits bits : matrix.bits) {
    const Number value = decode(matrix.type, bits);
    if (!value.is_finite() || may_be_flushed(matrix.type, value)) {
      throw CaseError(fmt::format("{} is no operand for an exact product of {}",
                                  describe(matrix.type, bits), spec_name(matrix.type)));
    }
  }
}

// |value|, plus the furthest that a device may move it before it multiplies.
Number inflated(ComponentType type, const Number& value, std::optional<ComponentType> narrowed,
                const Latitude& latitude) {
  const Number size = value.abs();
  const bool flushed = may_be_flushed(type, value, latitude);
  if (!narrowed) return flushed ? size.scaled(1) : size;
  const Number up = rounded(*narrowed, size, Rounding::Up);
  const Number down = flushed || may_be_flushed(*narrowed, size, latitude)
                          ? Number()
                          : rounded(*narrowed, size, Rounding::Down);
  return size + std::max(up - size, size - down);
}

// All that decides the legal results of one element.
struct Terms {
  Wide total;
  Wide magnitude;
  Wide slack;  // How far flushed or narrowed operands can move the total.
  std::uint32_t count = 0;
  std::int32_t quantum = 0;
  std::int32_t digits = 0;         // No term has more significant bits.
  std::int32_t factor_digits = 0;  // Nor has any factor.
  Wide lift;                       // What raising subnormal factors to normal ones would add.
  bool has_products = false;
  bool has_sign_bit = false;  // In any term, even a zero.

  // No partial sum of the exact terms is larger than the terms of one sign together.
  Wide reach() const { return (magnitude + total.abs()).scaled(-1); }

  void add(ComponentType type, const Number& addend, const Latitude& latitude) {
    has_sign_bit = has_sign_bit || addend.negative();
    if (addend.is_zero()) return;
    total = total + Wide::of(addend);
    magnitude = magnitude + Wide::of(addend.abs());
    if (may_be_flushed(type, addend, latitude)) slack = slack + Wide::of(addend.abs());
    digits = std::max(digits, precision(type));
    quantum = count++ == 0 ? addend.exponent() : std::min(quantum, addend.exponent());
  }
};

// How far a sum that is kept in `working` can end from the exact total. None if it may overflow.
std::optional<Wide> error_bound(const Terms& terms, ComponentType working,
                                const Latitude& latitude) {
  if (terms.count == 0) return Wide{};
  const std::int32_t digits = precision(working);
  const std::int32_t least = smallest_positive(working).exponent();
  const std::int32_t finest = may_flush(working, latitude) ? least + digits - 1 : least;
  const Wide reach = terms.reach();
  const bool on_grid = terms.slack.digits == 0 && terms.quantum >= finest;
  if (on_grid && reach.shortened() <= largest(working) &&
      reach.shortened().top() - terms.quantum <= digits) {
    return Wide{};
  }

  Wide fixed = terms.slack;
  if (terms.digits > digits) {
    // Rounding both factors and then their product costs less than four roundings of the product.
    const bool thrice = latitude.fast_math && terms.factor_digits > digits;
    fixed = fixed + (terms.magnitude + terms.slack).scaled((thrice ? 3 : 1) - digits);
  }
  if (!on_grid) fixed = fixed + Wide{2 * terms.count, finest};
  // Each addition loses less than one unit in the last place of the largest partial sum, errors
  // included. Find the least unit that is consistent with the error that it causes.
  for (std::int32_t top = reach.shortened().top(); top <= largest(working).top(); ++top) {
    Wide error = fixed + Wide{terms.count - 1, std::max(top - digits, least)};
    const Number peak = (reach + error).shortened();
    if (peak > largest(working)) break;
    if (peak.top() <= top) return error;
  }
  return std::nullopt;
}

// The same for matrix hardware, and zero for types that have none.
Wide aligned_bound(const Terms& terms, const Product& product,
                   const std::vector<ComponentType>& working_types) {
  std::optional<AlignedTerms> aligned;
  Number error;
  for (const ComponentType working : working_types) {
    const auto bits = alignment_bits(product.a.type, product.b.type, working);
    if (!bits) continue;
    if (!aligned) {
      const Wide reach = terms.reach() + terms.slack;
      aligned = {terms.count,
                 terms.has_products,
                 terms.slack.digits == 0 ? std::optional(terms.quantum) : std::nullopt,
                 terms.has_sign_bit,
                 reach.shortened(),
                 (reach + terms.lift).shortened(),
                 (terms.magnitude + terms.slack + terms.lift).shortened(),
                 terms.total.digits == 0};
    }
    error = std::max(error, alignment_error(*aligned, *bits, working));
  }
  return error.is_zero() ? Wide{} : Wide::of(error) + terms.slack;
}

Acceptable interval(const Terms& terms, const Product& product,
                    const std::vector<ComponentType>& working_types, const Latitude& latitude) {
  const ComponentType result = product.result;
  Wide error = aligned_bound(terms, product, working_types);
  const bool factors_stay = !latitude.fast_math || terms.factor_digits <= precision(result);
  // Matrix hardware rounds to the nearest F16, and one product is off by far less than its unit.
  const bool rounds_once = error.digits == 0 || result == ComponentType::F16;
  if (terms.count == 1 && terms.slack.digits == 0 && working_types.size() == 1 && factors_stay &&
      rounds_once) {
    const Number total = terms.total.shortened();
    Acceptable once = rounded_once(result, total);
    once.or_zero = once.or_zero || may_be_flushed(result, total, latitude);
    return once;
  }
  for (const ComponentType working : working_types) {
    const std::optional<Wide> bound = error_bound(terms, working, latitude);
    if (!bound) return Acceptable::anything(result);
    if ((*bound - error).digits > 0) error = *bound;
  }
  const Bits low = encode(result, (terms.total - error).shortened(), Rounding::Up);
  const Bits high = encode(result, (terms.total + error).shortened(), Rounding::Down);
  return low == high ? Acceptable::same_value(result, low) : Acceptable{low, high};
}

// IEEE 754's result for one element, if an operand of it is infinite or NaN.
std::optional<Number> non_finite_result(const Product& product, Coordinate at) {
  std::optional<Number> result;
  const auto add = [&](const Number& a, const Number& b) {
    if (a.is_finite() && b.is_finite()) return;
    const bool invalid = a.is_nan() || b.is_nan() || a.is_zero() || b.is_zero();
    const Number term = invalid ? Number::nan() : Number::infinity(a.negative() != b.negative());
    result = !result || *result == term ? term : Number::nan();
  };
  for (std::uint32_t k = 0; k < product.a.shape.columns; ++k) {
    add(product.a.at({at.row, k}), product.b.at({k, at.column}));
  }
  if (product.addend) add(product.addend->at(at), 1);
  return result;
}

bool all_finite(const Matrix& matrix) {
  return std::all_of(matrix.bits.begin(), matrix.bits.end(),
                     [&](Bits bits) { return decode(matrix.type, bits).is_finite(); });
}

template <typename Adjust>
bool changes_any(const Matrix& matrix, const Adjust& adjust) {
  return std::ranges::any_of(matrix.bits, [&](Bits bits) {
    const Number value = decode(matrix.type, bits);
    return value.is_finite() && adjust(value) != value.abs();
  });
}

// By element, how much the magnitudes of the terms grow if those of the factors are adjusted.
template <typename AdjustRow, typename AdjustColumn>
std::vector<Wide> growth(const std::vector<Dot<BigInt>>& dots, const Matrix& rows,
                         const Matrix& columns, const AdjustRow& in_row,
                         const AdjustColumn& in_column) {
  std::vector<Wide> grown(dots.size());
  if (!changes_any(rows, in_row) && !changes_any(columns, in_column)) return grown;
  const auto larger = big_dots(Lines(rows, in_row), Lines(columns, in_column));
  for (std::size_t i = 0; i < dots.size(); ++i) {
    grown[i] =
        Wide{larger[i].magnitude, larger[i].quantum} - Wide{dots[i].magnitude, dots[i].quantum};
  }
  return grown;
}

auto raised_to_normal(ComponentType type) {
  return [least = smallest_normal(type)](const Number& value) {
    return value.is_zero() ? Number() : std::max(value.abs(), least);
  };
}

// Of each row. A product of two rows has no sign bit in any term if theirs are equal.
std::vector<std::string> sign_bits(const Matrix& matrix) {
  std::vector<std::string> rows(matrix.shape.rows);
  for_each_coordinate(matrix.shape,
                      [&](Coordinate at) { rows[at.row] += matrix.at(at).negative() ? '-' : '+'; });
  return rows;
}

}  // namespace

std::vector<ComponentType> working_types(ComponentType a, ComponentType b, ComponentType result,
                                         const Latitude& latitude) {
  using enum ComponentType;
  std::vector<ComponentType> types = {result};
  if (!latitude.narrower_sums || !is_float(result)) return types;
  if (result != F16) types.push_back(F16);
  if (result != BFloat16 && (a == BFloat16 || b == BFloat16)) types.push_back(BFloat16);
  return types;
}

Matrix exact_product(const Product& product) {
  Matrix result{product.result, result_shape(product)};
  require_plain_numbers(product.a);
  require_plain_numbers(product.b);
  result.bits.reserve(result.shape.elements());
  for_each_dot(Lines(product.a), Lines(transposed(product.b)), [&](const auto& dot) {
    const auto positive = short_number((dot.magnitude + dot.total) >> 1, dot.quantum);
    const auto negative = short_number((dot.magnitude - dot.total) >> 1, dot.quantum);
    if (!positive || !negative) throw CaseError("a product's terms span more than 64 bits");
    Sum sum;
    sum.add(*positive, *negative, dot.quantum);
    if (const auto& addend = product.addend) {
      sum.add(decode(addend->type, addend->bits[result.bits.size()]));
    }
    result.bits.push_back(encode(product.result, sum.total(product.result)));
  });
  return result;
}

AcceptableMatrix exact_product(const Product& product, const Latitude& latitude) {
  const Matrix exact = exact_product(product);
  const bool may_round =
      latitude != Latitude{} || alignment_bits(product.a.type, product.b.type, product.result);
  if (!may_round || !is_float(product.result)) return same_values(exact);
  AcceptableMatrix result = bounded_product(product, latitude);
  for (std::size_t i = 0; i < exact.bits.size(); ++i) {
    Acceptable& element = result.elements[i];
    if (element.low != element.high && element != Acceptable::anything(result.type)) {
      element.exact = exact.bits[i];
    }
  }
  return result;
}

AcceptableMatrix bounded_product(const Product& product, const Latitude& latitude) {
  if (!is_float(product.result)) throw CaseError("an integer product must be exact");
  AcceptableMatrix result{product.result, result_shape(product)};
  const Matrix columns = transposed(product.b);
  const auto dots = big_dots(Lines(product.a), Lines(columns));
  const std::vector<Wide> slack = growth(
      dots, product.a, columns,
      [&](const Number& x) {
        return inflated(product.a.type, x, latitude.a_narrowed_to, latitude);
      },
      [&](const Number& x) { return inflated(columns.type, x, std::nullopt, latitude); });
  const std::vector<Wide> lift = growth(
      dots, product.a, columns, raised_to_normal(latitude.a_narrowed_to.value_or(product.a.type)),
      raised_to_normal(columns.type));
  const std::vector<std::string> row_signs = sign_bits(product.a);
  const std::vector<std::string> column_signs = sign_bits(columns);
  const std::vector<ComponentType> working =
      working_types(product.a.type, product.b.type, product.result, latitude);
  const bool finite = all_finite(product.a) && all_finite(product.b) &&
                      (!product.addend || all_finite(*product.addend));

  for_each_coordinate(result.shape, [&](Coordinate at) {
    const std::size_t index = result.elements.size();
    const Dot<BigInt>& dot = dots[index];
    Terms terms{{dot.total, dot.quantum},
                {dot.magnitude, dot.quantum},
                slack[index],
                dot.terms,
                dot.quantum,
                precision(product.a.type) + precision(product.b.type),
                std::max(precision(product.a.type), precision(product.b.type)),
                lift[index],
                dot.terms != 0,
                row_signs[at.row] != column_signs[at.column]};
    if (product.addend && product.addend->at(at).is_finite()) {
      terms.add(product.addend->type, product.addend->at(at), latitude);
    }
    Acceptable element = interval(terms, product, working, latitude);
    const std::optional<Number> special = finite ? std::nullopt : non_finite_result(product, at);
    if (special && latitude.fast_math) element = Acceptable::anything(product.result);
    // Finite terms that may overflow could meet an infinity of the other sign.
    if (special && element != Acceptable::anything(product.result)) {
      element = Acceptable::same_value(product.result, encode(product.result, *special));
    }
    result.elements.push_back(element);
  });
  return result;
}

AcceptableMatrix bounded_sum(const Matrix& a, const Matrix& b) {
  AcceptableMatrix result{a.type, a.shape};
  for_each_coordinate(a.shape, [&](Coordinate at) {
    const Product sum{block(b, at, {1, 1}), filled(ComponentType::U8, {1, 1}, 1), a.type,
                      block(a, at, {1, 1})};
    const Number x = a.at(at);
    const Number y = b.at(at);
    const bool plain = x.is_finite() && y.is_finite() && !may_be_flushed(a.type, x) &&
                       !may_be_flushed(b.type, y) && encode_exactly(a.type, y);
    result.elements.push_back(plain ? rounded_once(a.type, (Wide::of(x) + Wide::of(y)).shortened())
                                    : bounded_product(sum).elements.front());
  });
  return result;
}

}  // namespace tilecheck::oracle
