#include "support/choices.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <numeric>
#include <tuple>
#include <vector>

namespace tilecheck {
namespace {

constexpr std::size_t kChoicesShown = 3;
// Bounds the quadratic comparison; no valid name is this long.
constexpr std::size_t kLongestCompared = 200;

bool same_letter(char a, char b) {
  return std::tolower(static_cast<unsigned char>(a)) == std::tolower(static_cast<unsigned char>(b));
}

// Edits from `given` to the closest prefix of `choice`, then to the whole of it. Prefixes come
// first so that a misspelt start of a long dotted name still finds that name.
std::pair<std::size_t, std::size_t> edit_distances(std::string_view given,
                                                   std::string_view choice) {
  std::vector<std::size_t> row(choice.size() + 1);
  std::iota(row.begin(), row.end(), std::size_t{0});
  for (const char letter : given) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j < row.size(); ++j) {
      const std::size_t replaced = diagonal + (same_letter(letter, choice[j - 1]) ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
    }
  }
  return {*std::min_element(row.begin(), row.end()), row.back()};
}

}  // namespace

std::string nearest_choices(std::string_view given, std::span<const std::string> choices) {
  std::vector<std::tuple<std::size_t, std::size_t, std::string_view>> ranked;
  ranked.reserve(choices.size());
  for (const std::string& choice : choices) {
    const auto [to_prefix, to_whole] = edit_distances(given.substr(0, kLongestCompared), choice);
    ranked.emplace_back(to_prefix, to_whole, choice);
  }
  std::sort(ranked.begin(), ranked.end());
  const std::size_t shown = std::min(kChoicesShown, ranked.size());
  std::string text;
  for (std::size_t i = 0; i < shown; ++i) {
    if (i > 0) text += i + 1 == shown ? " or " : ", ";
    text += std::get<std::string_view>(ranked[i]);
  }
  return text;
}

std::string unknown_choice(std::string_view what, std::string_view given,
                           std::span<const std::string> choices) {
  if (choices.empty()) return fmt::format("unknown {} '{}'; there are none", what, given);
  return fmt::format("unknown {} '{}'; did you mean {}?", what, given,
                     nearest_choices(given, choices));
}

}  // namespace tilecheck
