#include "oracle/expectation.h"

#include <fmt/core.h>

#include <algorithm>

#include "oracle/figures.h"
#include "support/random.h"

namespace tilecheck::oracle {
namespace {

constexpr std::size_t kDifferencesShown = 8;
constexpr const char* kGuardRule = "An operation writes no byte outside its result.";

Coordinate coordinate_of(Shape shape, std::size_t index) {
  return {static_cast<std::uint32_t>(index / shape.columns),
          static_cast<std::uint32_t>(index % shape.columns)};
}

Mismatch compare(const ExpectedResult& result, const AcceptableMatrix& expected,
                 const Matrix& actual) {
  Mismatch mismatch{.total = actual.shape.elements(), .shape = actual.shape};
  for (std::uint32_t i = 0; i < actual.bits.size(); ++i) {
    const Acceptable& acceptable = expected.elements[i];
    if (actual.bits[i] == acceptable.low || acceptable.accepts(actual.type, actual.bits[i])) {
      continue;
    }
    if (mismatch.wrong++ == 0) {
      mismatch.buffer = result.name;
      mismatch.rule = result.rule;
      mismatch.wrong_elements.resize(actual.bits.size());
    }
    mismatch.wrong_elements[i] = true;
    if (mismatch.first.size() == kDifferencesShown) continue;
    const Coordinate at = coordinate_of(actual.shape, i);
    mismatch.first.push_back({place_text(actual.shape, at), describe(actual.type, acceptable),
                              describe(actual.type, actual.bits[i])});
  }
  return mismatch;
}

Figures figures_of(const AcceptableMatrix& expected, const Matrix& actual) {
  const ComponentType type = actual.type;
  Bytes found(actual.bits.size() * size_of(type));
  Bytes nearest(found.size());
  for (std::size_t i = 0; i < actual.bits.size(); ++i) {
    write_element(type, found, i * size_of(type), actual.bits[i]);
    write_element(type, nearest, i * size_of(type),
                  expected.elements[i].nearest(type, actual.bits[i]));
  }
  FigureTally tally(type);
  tally.add(found, nearest, [&](std::size_t i) {
    return place_text(actual.shape, coordinate_of(actual.shape, i));
  });
  return tally.figures();
}

// Against the alternative that the result comes closest to.
Mismatch compare(const ExpectedResult& result, ByteSpan bytes, bool with_figures) {
  const AcceptableMatrix* closest = &result.alternatives.front();
  const Matrix actual = read_matrix(bytes, result.placement, closest->type, closest->shape);
  Mismatch least = compare(result, *closest, actual);
  for (std::size_t i = 1; i < result.alternatives.size() && least.wrong != 0; ++i) {
    Mismatch other = compare(result, result.alternatives[i], actual);
    if (other.wrong >= least.wrong) continue;
    least = std::move(other);
    closest = &result.alternatives[i];
  }
  if (with_figures && least.wrong != 0) least.figures = figures_of(*closest, actual);
  return least;
}

void add_inputs(Mismatch& mismatch, const ExpectedResult& result,
                std::span<const ByteSpan> initial) {
  const std::vector<bool>& wrong = mismatch.wrong_elements;
  const Coordinate at =
      coordinate_of(mismatch.shape, std::find(wrong.begin(), wrong.end(), true) - wrong.begin());
  for (const Input& input : result.inputs) {
    const std::vector<InputValues> lines = values_for(input, at, initial[input.buffer]);
    mismatch.inputs.insert(mismatch.inputs.end(), lines.begin(), lines.end());
  }
}

Mismatch compare_guards(const ExpectedBuffer& buffer, ByteSpan bytes) {
  Bytes in_result(buffer.initial.size());
  for (const ExpectedResult& result : buffer.results) {
    const AcceptableMatrix& matrix = result.alternatives.front();
    const bool by_rows = result.placement.layout == MatrixLayout::RowMajor;
    const Shape lines = by_rows ? matrix.shape : matrix.shape.transposed();
    for (std::size_t line = 0; line < lines.rows; ++line) {
      std::fill_n(&in_result[result.placement.offset + line * result.placement.stride],
                  lines.columns * size_of(matrix.type), 1);
    }
  }
  Mismatch mismatch{.buffer = buffer.name, .rule = kGuardRule};
  for (std::size_t i = 0; i < in_result.size(); ++i) {
    if (in_result[i] != 0) continue;
    ++mismatch.total;
    if (bytes[i] == buffer.initial[i] || ++mismatch.wrong > kDifferencesShown) continue;
    mismatch.first.push_back({fmt::format("byte {}", i),
                              describe(ComponentType::U8, buffer.initial[i]),
                              describe(ComponentType::U8, bytes[i])});
  }
  return mismatch;
}

Mismatch compare(const ExpectedBuffer& buffer, const Relation& relation, ByteSpan bytes) {
  std::vector<Difference> violations = relation.violations(bytes);
  const std::size_t count = violations.size();
  violations.resize(std::min(count, kDifferencesShown));
  return {buffer.name, relation.rule, count, count, std::move(violations)};
}

std::optional<Bits> only_value(const ExpectedResult& result, Coordinate at) {
  const std::optional<Bits> only = result.alternatives.front().at(at).only();
  for (const AcceptableMatrix& alternative : result.alternatives) {
    if (alternative.at(at).only() != only) return std::nullopt;
  }
  return only;
}

}  // namespace

std::vector<Mismatch> judge(const Expectation& expectation, std::span<const Bytes> buffers,
                            std::span<const ByteSpan> initial) {
  std::vector<Mismatch> mismatches;
  bool wants_inputs = !initial.empty();
  const auto keep = [&](Mismatch mismatch) {
    if (mismatch.wrong != 0) mismatches.push_back(std::move(mismatch));
  };
  for (const ExpectedBuffer& buffer : expectation.buffers) {
    const ByteSpan bytes = buffer.buffer < buffers.size() ? buffers[buffer.buffer] : ByteSpan();
    if (bytes.size() < buffer.initial.size()) {
      const Difference size{"size", fmt::format("{} bytes", buffer.initial.size()),
                            fmt::format("{} bytes", bytes.size())};
      keep({buffer.name, "A device returns each buffer whole.", 1, 1, {size}});
      continue;
    }
    for (const ExpectedResult& result : buffer.results) {
      Mismatch mismatch = compare(result, bytes, !initial.empty());
      if (mismatch.wrong != 0 && wants_inputs) {
        add_inputs(mismatch, result, initial);
        wants_inputs = mismatch.inputs.empty();
      }
      keep(std::move(mismatch));
    }
    for (const Relation& relation : buffer.relations) keep(compare(buffer, relation, bytes));
    keep(compare_guards(buffer, bytes));
  }
  return mismatches;
}

std::vector<Bits> inexact_sums(const Expectation& expectation, std::span<const Bytes> buffers) {
  std::vector<Bits> sums;
  bool is_inexact = false;
  for (const ExpectedBuffer& buffer : expectation.buffers) {
    for (const ExpectedResult& result : buffer.results) {
      const auto misses = [&](const AcceptableMatrix& matrix) {
        bool missed = false;
        for (std::size_t i = 0; i < matrix.elements.size(); ++i) {
          const std::optional<Bits> exact = matrix.elements[i].exact;
          if (!exact) continue;
          const auto at = address(matrix.type, result.placement, coordinate_of(matrix.shape, i));
          sums.push_back(read_element(matrix.type, buffers[buffer.buffer], at));
          missed |= !Acceptable::same_value(matrix.type, *exact).accepts(matrix.type, sums.back());
        }
        return missed;
      };
      is_inexact |= std::ranges::all_of(result.alternatives, misses);
    }
  }
  return is_inexact ? sums : std::vector<Bits>();
}

LegalBytes legal_bytes(const ExpectedBuffer& buffer) {
  LegalBytes legal{buffer.initial, std::vector<bool>(buffer.initial.size(), true)};
  // Results may overlap, and one that fixes a byte overrules one that leaves it open.
  for (const bool fixing : {false, true}) {
    for (const ExpectedResult& result : buffer.results) {
      const AcceptableMatrix& matrix = result.alternatives.front();
      const Acceptable anything = Acceptable::anything(matrix.type);
      for_each_coordinate(matrix.shape, [&](Coordinate at) {
        if (only_value(result, at).has_value() != fixing) return;
        const std::uint64_t first = address(matrix.type, result.placement, at);
        if (matrix.at(at) != anything) {
          write_element(matrix.type, legal.bytes, first,
                        matrix.at(at).exact.value_or(matrix.at(at).low));
        }
        for (std::uint32_t i = 0; i < size_of(matrix.type); ++i) legal.unique[first + i] = fixing;
      });
    }
  }
  return legal;
}

Bytes poison(std::size_t size, std::uint64_t salt) {
  Random random(salt);
  Bytes bytes(round_up<std::size_t>(size, 8));
  for (std::size_t i = 0; i < bytes.size(); i += 8) {
    // Bits 5 and 6 of each byte differ. As the top of an exponent, they keep it off both ends.
    const std::uint64_t bits = random.bits() & ~std::uint64_t{0x4040404040404040};
    write_unaligned(&bytes[i], bits | (~bits & 0x2020202020202020) << 1);
  }
  bytes.resize(size);
  return bytes;
}

}  // namespace tilecheck::oracle
