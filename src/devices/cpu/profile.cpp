#include "devices/cpu/profile.h"

#include <array>
#include <filesystem>

#include "devices/cpu/matrix_unit_json.h"
#include "support/files.h"
#include "support/ids.h"
#include "support/json.h"

namespace tilecheck::cpu {
namespace {

using json::Json;
using json::Node;
using Words = std::vector<std::string>;

constexpr std::uint32_t kFormatVersion = 1;
constexpr std::uint64_t kLargestFile = 4 << 20;

struct BuiltIn {
  std::string_view name;
  std::string_view text;
};

constexpr std::array kBuiltIn = {
#include "built_in_profiles.inc"
};

// Calls `visit` with the key of each choice that is an enumeration, its member and its words, which
// are in the order of the enumerators.
template <typename Visitor>
void for_each_named_choice(Choices& choices, const Visitor& visit) {
  Arithmetic& arithmetic = choices.arithmetic;
  visit("lane_map", choices.lane_map,
        {"row_blocks", "column_blocks", "interleaved", "scattered", "fragments", "tile_columns"});
  visit("accumulator_layout", choices.accumulator_layout, {"a", "b"});
  visit("bounds_check", choices.bounds_check, {"per_element", "whole_matrix"});
  visit("address_width", choices.address_width, {"64_bits", "32_bits"});
  visit("vector_padding", choices.vector_padding, {"kept", "zeroed"});
  visit("vector_operand", choices.vector_operand, kVectorOperandWords);
  visit("opaque_layout", choices.opaque_layout, {"tiled", "swizzled", "reversed"});
  visit("sum_order", arithmetic.sum_order, {"forward", "backward", "pairwise"});
  visit("sum_width", arithmetic.sum_width, {"result", "f32", "f64", "f16"});
  visit("sum_rounding", arithmetic.sum_rounding, kRoundingWords);
  visit("conversion_rounding", arithmetic.conversion_rounding, kRoundingWords);
  visit("bfloat16_conversion", arithmetic.bfloat16_conversion, {"rounded", "truncated"});
  visit("subnormals", arithmetic.subnormals, kSubnormalWords);
  visit("fp8_overflow", arithmetic.fp8_overflow, {"saturate", "nan_or_infinity"});
}

std::uint32_t nearest_wave_size(std::uint32_t size, const caps::Limits& limits) {
  return std::max(std::min(size, limits.max_wave_size), limits.min_wave_size);
}

void read_choices(const Node& node, const caps::Limits& limits, Choices& choices) {
  Words keys = {"wave_size", "duplicate_elements", "matrix_units"};
  for_each_named_choice(choices,
                        [&](const char* key, auto&, const Words&) { keys.emplace_back(key); });
  node.allow_keys(keys);

  if (const std::optional<Node> size = node.find("wave_size")) {
    choices.wave_size = size->number(limits.min_wave_size, limits.max_wave_size);
    if (!std::has_single_bit(choices.wave_size)) size->refuse("a wave size is a power of two");
  }
  if (const std::optional<Node> duplicates = node.find("duplicate_elements")) {
    if (!duplicates->json().is_boolean()) duplicates->refuse("expected true or false");
    choices.duplicate_elements = duplicates->json().get<bool>();
  }
  for_each_named_choice(choices, [&]<typename T>(const char* key, T& member, const Words& words) {
    if (const std::optional<Node> word = node.find(key))
      member = static_cast<T>(word->choice(words));
  });
  if (const std::optional<Node> units = node.find("matrix_units")) {
    for (const Node& unit : units->items()) choices.matrix_units.push_back(read_unit(unit));
  }
}

std::string text_of(const Node& node) {
  if (!node.json().is_string()) node.refuse("expected text");
  return node.json().get<std::string>();
}

std::string text_or(const Node& root, const std::string& key, std::string_view otherwise) {
  const std::optional<Node> node = root.find(key);
  return node ? text_of(*node) : std::string(otherwise);
}

void read_sources(const Node& node, Profile& profile) {
  node.allow_keys({"capabilities", "arithmetic", "lane_map", "measured_on"});
  profile.sources = {text_or(node, "capabilities", ""), text_or(node, "arithmetic", ""),
                     text_or(node, "lane_map", "")};
  if (const std::optional<Node> devices = node.find("measured_on")) {
    for (const Node& device : devices->items()) profile.measured_on.push_back(text_of(device));
  }
}

Json sources_of(const Profile& profile) {
  Json json = Json::object();
  const auto put = [&](const char* key, const auto& value) {
    if (!value.empty()) json[key] = value;
  };
  put("capabilities", profile.sources.capabilities);
  put("arithmetic", profile.sources.arithmetic);
  put("lane_map", profile.sources.lane_map);
  put("measured_on", profile.measured_on);
  return json;
}

Profile parse_profile(std::string_view text, std::string_view default_name) {
  const Json json = json::parse(text);
  const Node root(json, "");
  // Before the keys, which a newer format may have added to.
  const std::uint32_t version = root.at("format_version").number(1, UINT32_MAX);
  if (version > kFormatVersion) {
    throw InputError(fmt::format("its format version is {}, and this tilecheck reads up to {}",
                                 version, kFormatVersion));
  }
  root.allow_keys({"format_version", "name", "description", "sources", "choices", "capabilities"});

  Profile profile{.name = text_or(root, "name", default_name),
                  .description = text_or(root, "description", ""),
                  .capabilities = caps::table_from_json(root.at("capabilities").json())};
  const caps::Limits& limits = profile.capabilities.limits;
  profile.choices.wave_size = nearest_wave_size(profile.choices.wave_size, limits);
  if (const std::optional<Node> choices = root.find("choices")) {
    read_choices(*choices, limits, profile.choices);
  }
  if (const std::optional<Node> sources = root.find("sources")) read_sources(*sources, profile);
  return profile;
}

}  // namespace

std::vector<std::string> built_in_profiles() {
  Words names = {"reference"};
  for (const BuiltIn& profile : kBuiltIn) {
    if (profile.name != names.front()) names.emplace_back(profile.name);
  }
  return names;
}

Profile load_profile(std::string_view name_or_file) {
  for (const BuiltIn& profile : kBuiltIn) {
    if (profile.name == name_or_file) return parse_profile(profile.text, profile.name);
  }
  const std::filesystem::path path(name_or_file);
  std::error_code unreadable;
  if (!path.has_parent_path() && !path.has_extension() && !exists(path, unreadable)) {
    throw InputError(unknown_choice("profile", name_or_file, built_in_profiles()));
  }
  const std::string text = read_text_file(path, kLargestFile);
  try {
    return parse_profile(text, path.stem().string());
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", name_or_file, error.what()));
  }
}

std::string write_profile(const Profile& profile) {
  Choices choices = profile.choices;
  Json chosen = {{"wave_size", nearest_wave_size(choices.wave_size, profile.capabilities.limits)},
                 {"duplicate_elements", choices.duplicate_elements}};
  for_each_named_choice(choices, [&](const char* key, auto member, const Words& words) {
    chosen[key] = words[index_of(member)];
  });
  for (const MatrixUnit& unit : choices.matrix_units)
    chosen["matrix_units"].push_back(to_json(unit));
  Json json = {{"format_version", kFormatVersion},
               {"name", profile.name},
               {"description", profile.description},
               {"sources", sources_of(profile)},
               {"choices", chosen},
               {"capabilities", caps::to_json(profile.capabilities)}};
  if (json["sources"].empty()) json.erase("sources");
  // A driver's description of itself need not be UTF-8.
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace tilecheck::cpu
