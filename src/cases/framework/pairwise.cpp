#include "cases/framework/pairwise.h"

#include <algorithm>
#include <numeric>
#include <optional>

#include "support/random.h"

namespace tilecheck::cases {
namespace {

// A row is the best of this many allowed ones.
constexpr int kCandidates = 12;

// Greedy: each pair that is still missing gets the row that brings the most other missing pairs.
class Cover {
 public:
  Cover(const std::vector<std::size_t>& sizes, const std::function<bool(const Picks&)>& allowed)
      : sizes_(sizes), allowed_(allowed), starts_(sizes.size() + 1) {
    std::partial_sum(sizes.begin(), sizes.end(), starts_.begin() + 1);
    met_.resize(starts_.back() * starts_.back());
  }

  void meet_all(std::size_t first, std::size_t second) {
    Picks row(sizes_.size());
    for (row[first] = 0; row[first] < sizes_[first]; ++row[first]) {
      for (row[second] = 0; row[second] < sizes_[second]; ++row[second]) {
        if (met_[pair(row, first, second)] != 0) continue;
        if (const std::optional<Picks> best = complete(row, first, second)) add(*best);
      }
    }
  }

  std::vector<Picks> take_rows() { return std::move(rows_); }

 private:
  std::size_t pair(const Picks& row, std::size_t first, std::size_t second) const {
    return (starts_[first] + row[first]) * starts_.back() + starts_[second] + row[second];
  }

  template <typename Visit>
  void for_each_pair(const Picks& row, const Visit& visit) const {
    for (std::size_t second = 1; second < row.size(); ++second) {
      for (std::size_t first = 0; first < second; ++first) visit(pair(row, first, second));
    }
  }

  // Visits the settings of the other axes in a scattered order that would reach them all, so a
  // pair is given up only if no allowed row has it.
  std::optional<Picks> complete(Picks row, std::size_t first, std::size_t second) {
    std::size_t settings = 1;
    for (std::size_t axis = 0; axis < row.size(); ++axis) {
      if (axis != first && axis != second) settings *= sizes_[axis];
    }
    auto setting = static_cast<std::size_t>(random_.below(settings));
    std::size_t step = 1 + static_cast<std::size_t>(random_.below(settings));
    while (std::gcd(step, settings) != 1) ++step;

    std::optional<Picks> best;
    std::size_t best_gain = 0;
    int found = 0;
    for (std::size_t tried = 0; tried < settings && found < kCandidates; ++tried) {
      setting = (setting + step) % settings;
      for (std::size_t axis = 0, rest = setting; axis < row.size(); ++axis) {
        if (axis == first || axis == second) continue;
        row[axis] = rest % sizes_[axis];
        rest /= sizes_[axis];
      }
      if (!allowed_(row)) continue;
      ++found;
      std::size_t gain = 0;
      for_each_pair(row, [&](std::size_t index) { gain += met_[index] == 0 ? 1 : 0; });
      if (gain <= best_gain) continue;
      best = row;
      best_gain = gain;
    }
    return best;
  }

  void add(const Picks& row) {
    for_each_pair(row, [&](std::size_t index) { met_[index] = 1; });
    rows_.push_back(row);
  }

  const std::vector<std::size_t>& sizes_;
  const std::function<bool(const Picks&)>& allowed_;
  std::vector<std::size_t> starts_;
  std::vector<std::uint8_t> met_;
  std::vector<Picks> rows_;
  Random random_{1};
};

}  // namespace

std::vector<Picks> pairwise_picks(const std::vector<std::size_t>& sizes,
                                  const std::function<bool(const Picks&)>& allowed) {
  if (std::count(sizes.begin(), sizes.end(), 0) != 0) return {};
  // The two longest axes set the least number of rows, so they go first.
  std::vector<std::pair<std::size_t, std::size_t>> axes;
  for (std::size_t second = 1; second < sizes.size(); ++second) {
    for (std::size_t first = 0; first < second; ++first) axes.emplace_back(first, second);
  }
  std::ranges::sort(axes, {}, [&](const auto& pair) {
    const auto rows = static_cast<std::ptrdiff_t>(sizes[pair.first] * sizes[pair.second]);
    return std::tuple(-rows, pair.second, pair.first);
  });
  Cover cover(sizes, allowed);
  for (const auto& [first, second] : axes) cover.meet_all(first, second);
  return cover.take_rows();
}

}  // namespace tilecheck::cases
