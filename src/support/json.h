#pragma once

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/choices.h"
#include "support/error.h"

// Whatever is refused here throws InputError.
namespace tilecheck::json {

using Json = nlohmann::ordered_json;

// The one reader of JSON. It refuses deep nesting, a repeated key and an object of many keys.
Json parse(std::string_view text);

[[noreturn]] void refuse(const Json::exception& error);

// What `take` makes of the text's value. A key that it misses, or a wrong type, is refused.
template <typename Take>
auto read(std::string_view text, const Take& take) try {
  return take(parse(text));
} catch (const Json::exception& error) {
  refuse(error);
}

// What --json prints. It is ASCII, and bytes that are not UTF-8 are replaced.
std::string for_output(const Json& json);

template <typename Value>
Json or_null(const std::optional<Value>& value) {
  return value ? Json(*value) : Json();
}

// A JSON value with its path from the root, for messages.
class Node {
 public:
  Node(const Json& json, std::string path) : json_(&json), path_(std::move(path)) {}

  const Json& json() const { return *json_; }

  [[noreturn]] void refuse(std::string_view why) const {
    throw InputError(path_.empty() ? std::string(why) : fmt::format("{}: {}", path_, why));
  }

  void allow_keys(const std::vector<std::string>& keys) const {
    if (!json_->is_object()) refuse("expected an object");
    for (const auto& item : json_->items()) {
      if (std::find(keys.begin(), keys.end(), item.key()) == keys.end()) {
        refuse(unknown_choice("key", item.key(), keys));
      }
    }
  }

  std::optional<Node> find(const std::string& key) const {
    const auto found = json_->find(key);
    if (found == json_->end()) return std::nullopt;
    return Node(*found, path_.empty() ? key : path_ + "." + key);
  }

  Node at(const std::string& key) const {
    std::optional<Node> found = find(key);
    if (!found) refuse(fmt::format("the key '{}' is missing", key));
    return *found;
  }

  // A list of one may be written without its brackets.
  std::vector<Node> items() const {
    if (!json_->is_array()) return {*this};
    if (json_->size() > kMostEntries) refuse(fmt::format("more than {} items", kMostEntries));
    std::vector<Node> nodes;
    nodes.reserve(json_->size());
    for (const Json& item : *json_) {
      nodes.emplace_back(item, fmt::format("{}[{}]", path_, nodes.size()));
    }
    return nodes;
  }

  std::uint32_t number(std::uint32_t low, std::uint32_t high) const {
    const std::int64_t value = json_->is_number_integer() ? json_->get<std::int64_t>() : -1;
    if (value < low || value > high) {
      refuse(fmt::format("expected a whole number from {} to {}", low, high));
    }
    return static_cast<std::uint32_t>(value);
  }

  std::size_t choice(const std::vector<std::string>& words) const {
    if (!json_->is_string()) refuse(fmt::format("expected a name, such as \"{}\"", words.front()));
    const auto& given = json_->get_ref<const std::string&>();
    const auto found = std::find(words.begin(), words.end(), given);
    if (found == words.end()) refuse(unknown_choice("name", given, words));
    return found - words.begin();
  }

 private:
  // A table is searched entry by entry for every query.
  static constexpr std::size_t kMostEntries = 4096;

  const Json* json_;
  std::string path_;
};

}  // namespace tilecheck::json
