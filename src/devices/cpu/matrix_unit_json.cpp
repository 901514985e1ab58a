#include "devices/cpu/matrix_unit_json.h"

#include <algorithm>
#include <bit>
#include <numeric>

#include "devices/cpu/numeric/block_product.h"
#include "support/ids.h"

namespace tilecheck::cpu {
namespace {

using json::Json;
using json::Node;
using Words = std::vector<std::string>;

const Words kProductWords = {"wave", "group", "vector", "outer"};
const Words kSourceWords = {"assumed", "published", "measured"};
const Words kModelWords = {"aligned", "rdna3", "rdna4", "rounded"};
const Words kAddendWords = {"first", "last"};

// With these, a block's sum fits a double.
constexpr std::uint32_t kLargestTile = 128;
constexpr std::uint32_t kMostAlignmentBits = 40;
constexpr std::int32_t kLeastExponent = -300;

template <typename Enum>
void read_word(const Node& node, const char* key, const Words& words, Enum& member) {
  if (const auto word = node.find(key)) member = static_cast<Enum>(word->choice(words));
}

std::vector<Node> some_items(const Node& node) {
  std::vector<Node> items = node.items();
  if (items.empty()) node.refuse("the list is empty, so the unit would compute nothing");
  return items;
}

std::vector<ComponentType> read_types(const Node& node, bool has_adder, bool is_result) {
  Words words;
  for (const ComponentType type : kComponentTypes) words.emplace_back(name(type));
  std::vector<ComponentType> types;
  for (const Node& item : some_items(node)) {
    const ComponentType type = types.emplace_back(kComponentTypes.at(item.choice(words)));
    if (has_adder && (!suits_an_adder(type) || (is_result && is_fp8(type)))) {
      item.refuse(is_result ? "an adder gives f16, bf16 or f32"
                            : "an adder takes floats up to f32");
    }
  }
  return types;
}

std::vector<std::uint32_t> read_order(const Node& node, std::uint32_t block) {
  std::vector<std::uint32_t> order;
  for (const Node& item : node.items()) order.push_back(item.number(0, kLargestTile - 1));
  std::vector<std::uint32_t> each(order.size());
  std::iota(each.begin(), each.end(), 0);
  if (order.size() % block != 0 || !std::ranges::is_permutation(order, each)) {
    node.refuse(fmt::format("expected each number from 0 once, in whole blocks of {}", block));
  }
  return order;
}

Adder read_adder(const Node& node) {
  Adder adder;
  Words keys = {"model", "block", "order", "addend", "rounding", "subnormals"};
  if (node.json().is_object()) {
    adder.model = static_cast<AdderModel>(node.at("model").choice(kModelWords));
  }
  if (adder.model != AdderModel::Rounded) {
    keys.insert(keys.end(), {"alignment_bits", "least_exponent", "fraction_bits", "widens_fp8"});
  }
  node.allow_keys(keys);
  const Node block = node.at("block");
  adder.block = block.number(1, kLargestTile);
  if (adder.model == AdderModel::Rdna4 && adder.block % 2 != 0) {
    block.refuse("this model halves a block, so it must be even");
  }
  if (const auto order = node.find("order")) adder.order = read_order(*order, adder.block);
  read_word(node, "addend", kAddendWords, adder.addend);
  read_word(node, "rounding", kRoundingWords, adder.rounding);
  read_word(node, "subnormals", kSubnormalWords, adder.subnormals);
  if (const auto bits = node.find("alignment_bits")) {
    adder.alignment_bits = bits->number(1, kMostAlignmentBits);
  }
  if (const auto bits = node.find("fraction_bits")) adder.fraction_bits = bits->number(1, 23);
  if (const auto least = node.find("least_exponent")) {
    const Json& value = least->json();
    if (!value.is_number_integer() || value.is_number_unsigned() || value < kLeastExponent) {
      least->refuse(fmt::format("expected a whole number from {} to -1", kLeastExponent));
    }
    adder.least_exponent = value.get<std::int32_t>();
  }
  if (const auto widens = node.find("widens_fp8")) {
    if (!widens->json().is_boolean()) widens->refuse("expected true or false");
    adder.widens_fp8 = widens->json().get<bool>();
  }
  return adder;
}

Json to_json(const Adder& adder) {
  Json json = {{"model", kModelWords[index_of(adder.model)]}, {"block", adder.block}};
  if (!adder.order.empty()) json["order"] = adder.order;
  json["addend"] = kAddendWords[index_of(adder.addend)];
  json["rounding"] = kRoundingWords[index_of(adder.rounding)];
  json["subnormals"] = kSubnormalWords[index_of(adder.subnormals)];
  if (adder.model == AdderModel::Rounded) return json;
  json["alignment_bits"] = adder.alignment_bits;
  if (adder.least_exponent) json["least_exponent"] = *adder.least_exponent;
  json["fraction_bits"] = adder.fraction_bits;
  if (adder.widens_fp8) json["widens_fp8"] = true;
  return json;
}

}  // namespace

MatrixUnit read_unit(const Node& node) {
  node.allow_keys(
      {"products", "a", "b", "result", "wave_sizes", "source", "vector_operand", "adder"});
  MatrixUnit unit;
  if (const auto adder = node.find("adder")) unit.adder = read_adder(*adder);
  for (const Node& item : some_items(node.at("products"))) {
    unit.products.push_back(static_cast<ProductKind>(item.choice(kProductWords)));
  }
  unit.a = read_types(node.at("a"), unit.adder.has_value(), false);
  unit.b = read_types(node.at("b"), unit.adder.has_value(), false);
  unit.result = read_types(node.at("result"), unit.adder.has_value(), true);
  if (const auto sizes = node.find("wave_sizes")) {
    for (const Node& item : some_items(*sizes)) {
      if (!std::has_single_bit(unit.wave_sizes.emplace_back(item.number(4, 128)))) {
        item.refuse("a wave size is a power of two");
      }
    }
  }
  read_word(node, "source", kSourceWords, unit.source);
  if (const auto word = node.find("vector_operand")) {
    unit.vector_operand = static_cast<VectorOperand>(word->choice(kVectorOperandWords));
  }
  return unit;
}

Json to_json(const MatrixUnit& unit) {
  Json json;
  for (const ProductKind kind : unit.products) {
    json["products"].push_back(kProductWords[index_of(kind)]);
  }
  for (const ComponentType type : unit.a) json["a"].push_back(name(type));
  for (const ComponentType type : unit.b) json["b"].push_back(name(type));
  for (const ComponentType type : unit.result) json["result"].push_back(name(type));
  if (!unit.wave_sizes.empty()) json["wave_sizes"] = unit.wave_sizes;
  json["source"] = kSourceWords[index_of(unit.source)];
  if (unit.vector_operand) {
    json["vector_operand"] = kVectorOperandWords[index_of(*unit.vector_operand)];
  }
  if (unit.adder) json["adder"] = to_json(*unit.adder);
  return json;
}

}  // namespace tilecheck::cpu
