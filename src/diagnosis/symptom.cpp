#include "diagnosis/symptom.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace tilecheck::diagnosis {
namespace {

using oracle::Bits;
using oracle::Matrix;

// "row 7", "rows 8 to 15", "the odd rows". Empty for all of them, or for no such set.
std::string lines_text(const std::set<std::uint32_t>& lines, std::uint32_t count,
                       const char* noun) {
  const std::uint32_t first = *lines.begin();
  const std::uint32_t last = *lines.rbegin();
  if (lines.size() == count) return "";
  if (first == last) return fmt::format("{} {}", noun, first);
  if (last - first + 1 == lines.size()) return fmt::format("{}s {} to {}", noun, first, last);
  const auto has_parity = [&](std::uint32_t line) { return line % 2 == first % 2; };
  if (lines.size() > 2 && lines.size() >= count / 2 && std::ranges::all_of(lines, has_parity)) {
    return fmt::format("the {} {}s", first % 2 == 0 ? "even" : "odd", noun);
  }
  return "";
}

class WrongResult {
 public:
  WrongResult(const cases::TestJob& test_job, const oracle::ExpectedBuffer& buffer,
              const oracle::ExpectedResult& result, ByteSpan bytes)
      : test_job_(test_job),
        buffer_(buffer),
        result_(result),
        expected_(result.alternatives.front()),
        actual_(read(bytes)) {
    oracle::for_each_coordinate(actual_.shape, [&](Coordinate at) {
      const auto accepts = [&](const auto& one) {
        return one.at(at).accepts(actual_.type, actual_.bits_at(at));
      };
      if (std::ranges::none_of(result.alternatives, accepts)) wrong_.push_back(at);
    });
  }

  bool exists() const { return !wrong_.empty(); }

  std::string describe() const {
    const std::string what = values();
    return fmt::format("{}: {}{}{}", result_.name, places(), what.empty() ? "" : "; ", what);
  }

 private:
  Matrix read(ByteSpan bytes) const {
    return read_matrix(bytes, result_.placement, expected_.type, expected_.shape);
  }

  template <typename Test>
  bool each_wrong(const Test& test) const {
    return std::ranges::all_of(wrong_, test);
  }

  double found(Coordinate at) const { return to_double(actual_.at(at)); }
  double wanted(Coordinate at) const {
    return to_double(oracle::decode(actual_.type, expected_.at(at).low));
  }

  std::string places() const {
    const Shape shape = actual_.shape;
    if (wrong_.size() == shape.elements()) return "every element is wrong";
    if (wrong_.size() == 1)
      return fmt::format("only {} is wrong", oracle::place_text(shape, wrong_.front()));
    std::set<std::uint32_t> rows;
    std::set<std::uint32_t> columns;
    for (const Coordinate at : wrong_) {
      rows.insert(at.row);
      columns.insert(at.column);
    }
    const std::string by_rows = lines_text(rows, shape.rows, "row");
    const std::string by_columns =
        lines_text(columns, shape.columns, shape.rows == 1 ? "element" : "column");
    std::string count = fmt::format("{} of {} elements are wrong", wrong_.size(), shape.elements());
    if (by_rows.empty() && by_columns.empty()) return count;
    return fmt::format("{}, only in {}{}{}", count, by_rows,
                       by_rows.empty() || by_columns.empty() ? "" : " and ", by_columns);
  }

  std::string values() const {
    const ComponentType type = actual_.type;
    const Matrix initial = read(buffer_.initial);
    if (each_wrong([&](Coordinate at) { return actual_.bits_at(at) == initial.bits_at(at); }))
      return "nothing was written there";
    if (each_wrong([&](Coordinate at) { return actual_.at(at).is_zero(); }))
      return "it has zero there";
    if (each_wrong([&](Coordinate at) { return actual_.at(at).is_nan(); }))
      return "it has NaN there";
    if (each_wrong([&](Coordinate at) { return found(at) == -wanted(at); }))
      return "the sign is wrong";
    // One element can agree with nearly anything by chance.
    if (wrong_.size() < 3) return "";
    if (actual_.shape.rows == actual_.shape.columns && each_wrong([&](Coordinate at) {
          return expected_.at({at.column, at.row}).accepts(type, actual_.bits_at(at));
        })) {
      return "it is the transpose of what is expected";
    }
    if (std::string other = another_result(); !other.empty())
      return "it holds what belongs in " + other;
    if (std::string input = by_an_input(); !input.empty()) return input;
    const Coordinate first = wrong_.front();
    if (each_wrong([&](Coordinate at) {
          return found(at) * wanted(first) == wanted(at) * found(first);
        })) {
      return fmt::format("it is {:g} times what is expected", found(first) / wanted(first));
    }
    std::multiset<Bits> have;
    std::multiset<Bits> want;
    for (const Coordinate at : wrong_) {
      have.insert(actual_.bits_at(at));
      want.insert(expected_.at(at).low);
    }
    return have == want ? "the right values are in the wrong places" : "";
  }

  std::string another_result() const {
    for (const oracle::ExpectedResult& other : buffer_.results) {
      const oracle::AcceptableMatrix& values = other.alternatives.front();
      if (&other != &result_ && !other.rule.empty() && values.type == actual_.type &&
          values.shape == actual_.shape && each_wrong([&](Coordinate at) {
            return values.at(at).accepts(values.type, actual_.bits_at(at));
          })) {
        return other.name;
      }
    }
    return "";
  }

  // A contender or an addend that is missing, or counts twice.
  std::string by_an_input() const {
    for (const oracle::Input& input : result_.inputs) {
      const oracle::Block part = input.part(wrong_.front());
      if (part.shape.columns != 1) continue;
      const Matrix values = read_matrix(test_job_.job.buffers[input.buffer].bytes, input.placement,
                                        input.type, input.shape);
      for (std::uint32_t row = 0; row < part.shape.rows; ++row) {
        for (const double times : {-1.0, 1.0}) {
          const auto differs_by_it = [&](Coordinate at) {
            const auto [first, shape] = input.part(at);
            return shape == part.shape &&
                   found(at) - wanted(at) ==
                       times * to_double(values.at({first.row + row, first.column}));
          };
          if (!each_wrong(differs_by_it)) continue;
          return fmt::format("what {}{} adds {}", input.name,
                             part.shape.rows > 1 ? fmt::format(" row {}", row) : "",
                             times < 0 ? "is missing" : "counts twice");
        }
      }
    }
    return "";
  }

  const cases::TestJob& test_job_;
  const oracle::ExpectedBuffer& buffer_;
  const oracle::ExpectedResult& result_;
  const oracle::AcceptableMatrix& expected_;
  Matrix actual_;
  std::vector<Coordinate> wrong_;
};

}  // namespace

std::string symptom_of(const cases::TestJob& test_job, std::span<const Bytes> buffers) {
  for (const oracle::ExpectedBuffer& buffer : test_job.expectation.buffers) {
    if (buffer.buffer >= buffers.size() || buffers[buffer.buffer].size() < buffer.initial.size())
      return "";
    for (const oracle::ExpectedResult& result : buffer.results) {
      const WrongResult wrong(test_job, buffer, result, buffers[buffer.buffer]);
      if (wrong.exists()) return wrong.describe();
    }
  }
  const std::vector<oracle::Mismatch> rest = judge(test_job.expectation, buffers);
  return rest.empty() ? ""
                      : fmt::format("{}: every result is right, but this is not: {}",
                                    rest.front().buffer, rest.front().rule);
}

}  // namespace tilecheck::diagnosis
