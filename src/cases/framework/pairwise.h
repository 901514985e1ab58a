#pragma once

#include <cstddef>
#include <functional>
#include <iterator>
#include <tuple>
#include <utility>
#include <vector>

namespace tilecheck::cases {

// One position on each axis.
using Picks = std::vector<std::size_t>;

// A few allowed rows in which every two values of two axes meet, if an allowed row lets them. The
// same sizes give the same rows on every platform.
std::vector<Picks> pairwise_picks(const std::vector<std::size_t>& sizes,
                                  const std::function<bool(const Picks&)>& allowed);

// The same over arrays or vectors of values. `allowed` takes one value of each.
template <typename Allowed, typename... Axes>
auto pairwise_where(const Allowed& allowed, const Axes&... axes) {
  using Row = std::tuple<typename Axes::value_type...>;
  const auto row_of = [&](const Picks& picks) {
    return [&]<std::size_t... Axis>(std::index_sequence<Axis...>) {
      return Row{axes[picks[Axis]]...};
    }(std::index_sequence_for<Axes...>());
  };
  std::vector<Row> rows;
  const auto is_allowed = [&](const Picks& picks) { return std::apply(allowed, row_of(picks)); };
  for (const Picks& picks : pairwise_picks({axes.size()...}, is_allowed)) {
    rows.push_back(row_of(picks));
  }
  return rows;
}

template <typename... Axes>
auto pairwise(const Axes&... axes) {
  return pairwise_where([](const auto&...) { return true; }, axes...);
}

}  // namespace tilecheck::cases
