#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <bit>
#include <charconv>
#include <limits>

#include "caps/rules.h"
#include "caps/table.h"
#include "caps/table_text.h"
#include "spec/limits.h"
#include "support/json.h"

namespace tilecheck::caps {
namespace {

using json::Json;
using json::Node;

constexpr std::uint32_t kLargestDimension = 65536;
constexpr std::uint32_t kLargestNumber = std::numeric_limits<std::uint32_t>::max();

template <typename Item>
void add_once(std::vector<Item>& list, Item item, const Node& node) {
  if (std::find(list.begin(), list.end(), item) != list.end()) node.refuse("listed twice");
  list.push_back(item);
}

template <typename Item>
std::vector<Item> read_list(const Node& node) {
  const auto& all = Vocabulary<Item>::kAll;
  if (node.json() == "all") return {all.begin(), all.end()};
  std::vector<std::string> words(all.size());
  std::transform(all.begin(), all.end(), words.begin(), Vocabulary<Item>::word);
  std::vector<Item> list;
  for (const Node& item : node.items()) add_once(list, all[item.choice(words)], item);
  return list;
}

template <typename Item>
std::vector<Item> read_list_or(const std::optional<Node>& node, std::vector<Item> otherwise) {
  return node ? read_list<Item>(*node) : std::move(otherwise);
}

Types read_types(const Node& entry, const std::string& key) {
  return read_list<ComponentType>(entry.at(key));
}

// Takes `prefix` and the number after it from the front of `text`.
bool take(std::string_view& text, std::string_view prefix, std::uint32_t& number) {
  if (!text.starts_with(prefix)) return false;
  const char* const end = text.data() + text.size();
  const auto read = std::from_chars(text.data() + prefix.size(), end, number);
  if (read.ec != std::errc{}) return false;
  text = {read.ptr, end};
  return true;
}

Sizes read_sizes(const Node& node) {
  if (!node.json().is_string()) return Sizes::exactly(node.number(1, kLargestDimension));
  std::string_view text = node.json().get_ref<const std::string&>();
  Sizes sizes;
  if (!take(text, "", sizes.first) || !take(text, "..", sizes.last) ||
      (!text.empty() && !take(text, " by ", sizes.step)) || !text.empty()) {
    node.refuse(R"(expected a number, "FIRST..LAST" or "FIRST..LAST by STEP")");
  }
  if (sizes.first == 0 || sizes.step == 0 || sizes.last > kLargestDimension ||
      !sizes.contain(sizes.last)) {
    node.refuse(fmt::format("the steps must lead from the first size to the last, within 1..{}",
                            kLargestDimension));
  }
  return sizes;
}

std::uint32_t read_wave_size(const Node& node, std::uint32_t low, std::uint32_t high) {
  const std::uint32_t size = node.number(low, high);
  if (!std::has_single_bit(size)) node.refuse("a wave size is a power of two");
  return size;
}

WaveSizes read_wave_sizes(const Node& entry, const Limits& limits) {
  const std::optional<Node> node = entry.find("wave_sizes");
  if (!node || node->json() == "all") return wave_sizes_of(limits);
  WaveSizes sizes;
  for (const Node& item : node->items()) {
    add_once(sizes, read_wave_size(item, limits.min_wave_size, limits.max_wave_size), item);
  }
  return sizes;
}

// A number is the raw value, so that what a faulty driver said can be kept and replayed.
Answer read_flags(const Node& entry) {
  const std::optional<Node> node = entry.find("flags");
  if (node && node->json().is_number()) return {node->number(1, kLargestNumber)};
  Answer answer{static_cast<std::uint32_t>(SupportFlag::Supported)};
  for (const SupportFlag flag : read_list_or<SupportFlag>(node, {})) {
    answer.flags |= static_cast<std::uint32_t>(flag);
  }
  return answer;
}

Limits read_limits(const Node& root) {
  Limits limits;
  const Node tier = root.at("tier");
  if (tier.json().is_number()) {
    limits.tier = static_cast<Tier>(tier.number(0, kLargestNumber));
    if (tier.json() == 1) tier.refuse(R"(Tier 1 is written "1.0")");
  } else if (!tier.json().is_null()) {
    limits.tier = tier.choice({"1.0", "none"}) == 0 ? Tier::Tier1 : Tier::None;
  }
  limits.min_wave_size =
      read_wave_size(root.at("min_wave_size"), kWaveSizes.front(), kWaveSizes.back());
  limits.max_wave_size =
      read_wave_size(root.at("max_wave_size"), limits.min_wave_size, kWaveSizes.back());
  const std::optional<Node> group = root.find("max_group_size");
  limits.max_group_size = group ? group->number(1, kLargestDimension) : kMaxGroupSize;
  const std::optional<Node> shared = root.find("group_shared_bytes");
  limits.group_shared_bytes = shared ? shared->number(0, kLargestNumber) : kDefaultGroupSharedBytes;
  return limits;
}

ConstructionEntry read_construction(const Node& node, const Limits& limits) {
  node.allow_keys({"types", "uses", "scopes", "rows", "columns", "wave_sizes", "group_sizes"});
  using enum MatrixUse;
  ConstructionEntry entry{.types = read_types(node, "types"),
                          .uses = read_list_or<MatrixUse>(node.find("uses"), {A, B, Accumulator}),
                          .scopes = read_list_or<MatrixScope>(
                              node.find("scopes"), {MatrixScope::Wave, MatrixScope::ThreadGroup}),
                          .rows = read_sizes(node.at("rows")),
                          .columns = read_sizes(node.at("columns")),
                          .wave_sizes = read_wave_sizes(node, limits)};
  if (std::erase(entry.scopes, MatrixScope::Thread) != 0 && node.at("scopes").json() != "all") {
    node.at("scopes").refuse("Thread scope has no construction query");
  }
  if (const auto sizes = node.find("group_sizes")) entry.group_sizes = read_sizes(*sizes);
  return entry;
}

MultiplyEntry read_multiply(const Node& node, const Limits& limits, MatrixScope scope) {
  std::vector<std::string> keys = {"a", "b", "accumulator", "m", "k", "n", "wave_sizes", "flags"};
  if (scope == MatrixScope::ThreadGroup) keys.emplace_back("group_sizes");
  node.allow_keys(keys);
  MultiplyEntry entry{read_types(node, "a"),           read_types(node, "b"),
                      read_types(node, "accumulator"), read_sizes(node.at("m")),
                      read_sizes(node.at("k")),        read_sizes(node.at("n")),
                      read_wave_sizes(node, limits),   read_flags(node)};
  if (scope == MatrixScope::ThreadGroup) {
    const Node sizes = node.at("group_sizes");
    sizes.allow_keys({"min", "max", "preferred"});
    const std::optional<Node> preferred = sizes.find("preferred");
    entry.answer.group_sizes = {sizes.at("min").number(0, kLargestNumber),
                                sizes.at("max").number(0, kLargestNumber),
                                preferred ? preferred->number(0, kLargestNumber) : 0};
  }
  return entry;
}

VectorMatrixEntry read_vector_matrix(const Node& node) {
  node.allow_keys({"vector", "matrix", "result", "other_biases", "flags"});
  return {read_types(node, "vector"), read_types(node, "matrix"), read_types(node, "result"),
          read_list_or<ComponentType>(node.find("other_biases"), {}), read_flags(node)};
}

OuterProductEntry read_outer_product(const Node& node) {
  node.allow_keys({"input", "result"});
  return {read_types(node, "input"), read_types(node, "result")};
}

AccumulateStoreEntry read_accumulate_store(const Node& node) {
  node.allow_keys({"types", "destinations", "scopes"});
  using enum MatrixScope;
  return {read_types(node, "types"), read_list<Destination>(node.at("destinations")),
          read_list_or<MatrixScope>(node.find("scopes"), {Thread, Wave, ThreadGroup})};
}

template <typename Item>
Json write_list(const std::vector<Item>& list) {
  Json words = Json::array();
  for (const Item item : list) words.push_back(Vocabulary<Item>::word(item));
  return words;
}

Json write_sizes(const Sizes& sizes) {
  return sizes.first == sizes.last ? Json(sizes.first) : Json(describe(sizes));
}

Json write_flags(const Answer& answer) {
  if (!answer.has(SupportFlag::Supported) || answer.flags > 0xF) return answer.flags;
  std::vector<SupportFlag> flags;
  for (const SupportFlag flag : Vocabulary<SupportFlag>::kAll) {
    if (answer.has(flag)) flags.push_back(flag);
  }
  return write_list(flags);
}

Json write_tier(std::optional<Tier> tier) {
  if (!tier) return nullptr;
  if (*tier == Tier::None) return "none";
  if (*tier == Tier::Tier1) return "1.0";
  return static_cast<std::uint32_t>(*tier);
}

Json write_entry(const ConstructionEntry& entry) {
  Json json = {{"types", write_list(entry.types)},      {"uses", write_list(entry.uses)},
               {"scopes", write_list(entry.scopes)},    {"rows", write_sizes(entry.rows)},
               {"columns", write_sizes(entry.columns)}, {"wave_sizes", entry.wave_sizes}};
  if (entry.group_sizes) json["group_sizes"] = write_sizes(*entry.group_sizes);
  return json;
}

Json write_entry(const MultiplyEntry& entry) {
  return {{"a", write_list(entry.a)},
          {"b", write_list(entry.b)},
          {"accumulator", write_list(entry.accumulator)},
          {"m", write_sizes(entry.m)},
          {"k", write_sizes(entry.k)},
          {"n", write_sizes(entry.n)},
          {"wave_sizes", entry.wave_sizes},
          {"flags", write_flags(entry.answer)}};
}

Json write_entry(const VectorMatrixEntry& entry) {
  return {{"vector", write_list(entry.vector)},
          {"matrix", write_list(entry.matrix)},
          {"result", write_list(entry.result)},
          {"other_biases", write_list(entry.other_biases)},
          {"flags", write_flags(entry.answer)}};
}

Json write_entry(const OuterProductEntry& entry) {
  return {{"input", write_list(entry.input)}, {"result", write_list(entry.result)}};
}

Json write_entry(const AccumulateStoreEntry& entry) {
  return {{"types", write_list(entry.types)},
          {"destinations", write_list(entry.destinations)},
          {"scopes", write_list(entry.scopes)}};
}

template <typename Entry>
Json write_entries(const std::vector<Entry>& entries) {
  Json json = Json::array();
  for (const Entry& entry : entries) json.push_back(write_entry(entry));
  return json;
}

}  // namespace

Table table_from_json(const Json& json) {
  const Node root(json, "capabilities");
  root.allow_keys({"tier", "min_wave_size", "max_wave_size", "max_group_size", "group_shared_bytes",
                   "construction", "wave_multiply", "thread_group_multiply", "vector_matrix",
                   "outer_product", "accumulate_store"});
  const auto entries = [&root](const std::string& key) {
    const std::optional<Node> list = root.find(key);
    return list ? list->items() : std::vector<Node>{};
  };
  Table table{.limits = read_limits(root)};
  for (const Node& node : entries("construction")) {
    table.construction.push_back(read_construction(node, table.limits));
  }
  for (const Node& node : entries("wave_multiply")) {
    table.wave_multiply.push_back(read_multiply(node, table.limits, MatrixScope::Wave));
  }
  for (const Node& node : entries("thread_group_multiply")) {
    table.thread_group_multiply.push_back(
        read_multiply(node, table.limits, MatrixScope::ThreadGroup));
  }
  for (const Node& node : entries("vector_matrix")) {
    table.vector_matrix.push_back(read_vector_matrix(node));
  }
  for (const Node& node : entries("outer_product")) {
    table.outer_product.push_back(read_outer_product(node));
  }
  for (const Node& node : entries("accumulate_store")) {
    table.accumulate_store.push_back(read_accumulate_store(node));
  }
  return table;
}

Json to_json(const Table& table) {
  Json group_multiply = Json::array();
  for (const MultiplyEntry& entry : table.thread_group_multiply) {
    const GroupSizes& sizes = entry.answer.group_sizes;
    group_multiply.emplace_back(write_entry(entry))["group_sizes"] = {
        {"min", sizes.min}, {"max", sizes.max}, {"preferred", sizes.preferred}};
  }
  return {{"tier", write_tier(table.limits.tier)},
          {"min_wave_size", table.limits.min_wave_size},
          {"max_wave_size", table.limits.max_wave_size},
          {"max_group_size", table.limits.max_group_size},
          {"group_shared_bytes", table.limits.group_shared_bytes},
          {"construction", write_entries(table.construction)},
          {"wave_multiply", write_entries(table.wave_multiply)},
          {"thread_group_multiply", group_multiply},
          {"vector_matrix", write_entries(table.vector_matrix)},
          {"outer_product", write_entries(table.outer_product)},
          {"accumulate_store", write_entries(table.accumulate_store)}};
}

}  // namespace tilecheck::caps
