#include "oracle/figures.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

#include "oracle/encoding.h"

namespace tilecheck::oracle {
namespace {

// Infinite if either is not finite, unless both are the same.
double error_of(ComponentType type, Bits actual_bits, Bits expected_bits) {
  const Number actual = decode(type, actual_bits);
  const Number expected = decode(type, expected_bits);
  if (actual == expected || (actual.is_nan() && expected.is_nan())) return 0;
  if (!actual.is_finite() || !expected.is_finite()) return std::numeric_limits<double>::infinity();
  // A double would round the operands.
  if (!is_float(type) && size_of(type) == 8) {
    return static_cast<double>(actual > expected ? actual_bits - expected_bits
                                                 : expected_bits - actual_bits);
  }
  return std::min(std::abs(to_double(actual) - to_double(expected)),
                  std::numeric_limits<double>::max());
}

}  // namespace

void FigureTally::add(std::string_view name, ByteSpan actual, ByteSpan expected) {
  add(actual, expected, [&](std::size_t index) { return fmt::format("{}[{}]", name, index); });
}

void FigureTally::add(ByteSpan actual, ByteSpan expected,
                      const std::function<std::string(std::size_t index)>& place) {
  const std::size_t width = size_of(type_);
  const Bits magnitude = ~Bits{0} >> (65 - 8 * width);
  const Bits most = is_float(type_) ? encode(type_, largest(type_)) : magnitude;
  const auto count_unless_finite = [&](Bits bits, NotFinite& counts) {
    if ((bits & magnitude) <= most) return true;
    ++(decode(type_, bits).is_nan() ? counts.nans : counts.infinities);
    return false;
  };
  struct Worst {
    std::size_t index;
    Bits actual;
    Bits expected;
  };
  std::optional<Worst> worst;
  for (std::size_t at = 0; at < actual.size(); at += width) {
    Bits got = 0;
    Bits wanted = 0;
    std::memcpy(&got, &actual[at], std::min(width, actual.size() - at));
    std::memcpy(&wanted, &expected[at], std::min(width, actual.size() - at));
    const bool got_is_finite = count_unless_finite(got, figures_.actual);
    const bool is_finite = count_unless_finite(wanted, figures_.expected) && got_is_finite;
    ++figures_.total;
    if (is_finite) ++finite_;
    if (got == wanted) continue;
    ++figures_.differing;
    const double error = error_of(type_, got, wanted);
    if (is_finite) {
      figures_.largest_error = std::max(figures_.largest_error, error);
      norm_ = std::hypot(norm_, error);
    }
    if (error <= worst_error_) continue;
    worst_error_ = error;
    worst = {at / width, got, wanted};
  }
  if (!worst) return;
  figures_.worst = {place(worst->index), describe(type_, worst->expected),
                    describe(type_, worst->actual)};
}

Figures FigureTally::figures() const {
  Figures figures = figures_;
  if (finite_ != 0) {
    figures.rms_error =
        std::min(norm_ / std::sqrt(static_cast<double>(finite_)), figures.largest_error);
  }
  return figures;
}

}  // namespace tilecheck::oracle
