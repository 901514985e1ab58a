#include "support/option.h"

#include <fmt/core.h>

#include <charconv>
#include <cmath>
#include <limits>
#include <utility>

#include "support/error.h"
#include "support/overloaded.h"

namespace tilecheck {
namespace {

using Take = std::function<void(const std::string&)>;

template <typename Number>
std::optional<Number> whole_text_as(const std::string& text) {
  Number number{};
  const char* const end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, number);
  if (error != std::errc{} || stop != end) return std::nullopt;
  return number;
}

template <typename Number>
Number parse_any(const std::string& text) {
  return static_cast<Number>(parse_whole_number(text, 0, std::numeric_limits<Number>::max()));
}

double parse_real(const std::string& text) {
  const std::optional<double> number = whole_text_as<double>(text);
  if (!number || !std::isfinite(*number)) {
    throw InputError(fmt::format("'{}' is not a number", text));
  }
  return *number;
}

}  // namespace

Option recorded(Option option) {
  option.bearing = Bearing::Recorded;
  return option;
}

Option sets_up(Option option) {
  option.bearing = Bearing::SetsUp;
  return option;
}

Option decides_results(std::string noun, Option option) {
  option.bearing = Bearing::DecidesResults;
  option.noun = std::move(noun);
  return option;
}

Option from_one_to(std::uint64_t most, Option option) {
  option.check = [most](const std::string& text) { parse_whole_number(text, 1, most); };
  return option;
}

Option above_zero(Option option) {
  option.check = [](const std::string& text) {
    if (parse_real(text) <= 0) throw InputError("it must be more than 0");
  };
  return option;
}

void store(const Option& option, const std::string& text) try {
  if (option.check) option.check(text);
  std::visit(Overloaded{
                 [&](bool* flag) { *flag = true; },
                 [&](unsigned* number) { *number = parse_any<unsigned>(text); },
                 [&](std::optional<unsigned>* number) { *number = parse_any<unsigned>(text); },
                 [&](std::uint64_t* number) { *number = parse_any<std::uint64_t>(text); },
                 [&](double* number) { *number = parse_real(text); },
                 [&](std::string* word) { *word = text; },
                 [&](std::optional<std::string>* word) { *word = text; },
                 [&](std::vector<std::string>* words) { words->push_back(text); },
                 [&](const Word& word) { word.take(text); },
                 [&](const Take& take) { take(text); },
             },
             option.target);
} catch (const InputError& error) {
  throw InputError(fmt::format("{}: {}", option.name, error.what()));
}

std::optional<std::string> value_of(const Option& option) {
  using Text = std::optional<std::string>;
  return std::visit(Overloaded{
                        [](bool* flag) { return *flag ? Text("on") : Text(); },
                        [](std::optional<unsigned>* number) {
                          return *number ? Text(std::to_string(**number)) : Text();
                        },
                        [](std::optional<std::string>* word) { return *word; },
                        [](auto* value) { return Text(fmt::format("{}", *value)); },
                        [](const Word& word) { return word.give(); },
                        [](std::vector<std::string>*) { return Text(); },
                        [](const Take&) { return Text(); },
                    },
                    option.target);
}

std::vector<std::string> arguments_of(std::span<const Option> options, Bearing least) {
  std::vector<std::string> words;
  for (const Option& option : options) {
    const std::optional<std::string> value = value_of(option);
    if (option.bearing < least || !value) continue;
    words.push_back(option.name);
    if (!std::holds_alternative<bool*>(option.target)) words.push_back(*value);
  }
  return words;
}

std::uint64_t parse_whole_number(const std::string& text, std::uint64_t least, std::uint64_t most) {
  const std::optional<std::uint64_t> number = whole_text_as<std::uint64_t>(text);
  if (!number || *number < least || *number > most) {
    throw InputError(fmt::format("'{}' is not a whole number from {} to {}", text, least, most));
  }
  return *number;
}

}  // namespace tilecheck
