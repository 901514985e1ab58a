// What a device says about itself: whether its answers are well formed, agree with each other and
// cover the tier that it claims. No shader runs.
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "caps/rules.h"
#include "caps/survey.h"
#include "cases/framework/case_builder.h"
#include "spec/limits.h"

namespace tilecheck::cases {
namespace {

using caps::Answer;
using caps::Capabilities;
using caps::Configuration;
using caps::Query;
using caps::QueryKind;
using caps::SupportFlag;
using caps::Tier;

// Counts the answers that break a rule, and keeps the first.
class Objections {
 public:
  void add(const Configuration& given, std::string_view why) {
    if (count_++ == 0) first_ = fmt::format("{}, but {}", describe(given.query, given.answer), why);
  }

  CapabilityResult result() const {
    if (count_ == 0) return {};
    return {Status::Fail,
            count_ == 1 ? first_ : fmt::format("{} (and {} more)", first_, count_ - 1)};
  }

 private:
  std::size_t count_ = 0;
  std::string first_;
};

CapabilityResult no_enumeration() {
  return {Status::Skip, "enumeration: not offered"};
}

caps::Limits sound_limits(const Capabilities& device) {
  const caps::Limits limits = device.limits();
  if (const auto problem = malformation(limits)) {
    throw caps::QueryFailure(
        fmt::format("the device reports {}, but {}", describe(limits), *problem));
  }
  return limits;
}

// A device without linear algebra must pass nothing, or its run would look like a success.
CapabilityTest with_linalg(CapabilityTest capability_test) {
  return [capability_test = std::move(capability_test)](const Capabilities& device) {
    sound_limits(device);
    const std::optional<std::string> lack = lack_of_linear_algebra(device);
    return lack ? CapabilityResult{Status::Skip, *lack} : capability_test(device);
  };
}

// For the rules that only D3D12's tiers make.
CapabilityTest with_tier1(CapabilityTest capability_test) {
  return with_linalg([capability_test = std::move(capability_test)](const Capabilities& device) {
    if (device.limits().tier) return capability_test(device);
    return CapabilityResult{Status::Skip, "linear algebra tier: the device's API has no tiers"};
  });
}

std::vector<Configuration> granted(QueryKind kind, const Capabilities& device) {
  std::vector<Configuration> all = survey(kind, device);
  std::erase_if(all, [](const Configuration& given) { return !grants(given.query, given.answer); });
  return all;
}

// The tier, and each kind of query by itself.

CapabilityResult limits_are_stable(const Capabilities& device) {
  const caps::Limits first = device.limits();
  const caps::Limits second = device.limits();
  if (first == second) return {};
  return {Status::Fail,
          fmt::format("the device reports {}, and then {}", describe(first), describe(second))};
}

CapabilityResult tier_agrees(const Capabilities& device) {
  const bool claimed = sound_limits(device).tier != Tier::None;
  Objections objections;
  for (const QueryKind kind : caps::kQueryKinds) {
    for (const Configuration& given : granted(kind, device)) {
      if (claimed) return {};
      objections.add(given, "the device reports no tier");
    }
  }
  if (device.limits().tier == Tier::Tier1) {
    return {Status::Fail, "the device reports tier 1.0, but supports no operation"};
  }
  if (objections.result().status == Status::Fail) return objections.result();
  return {Status::Skip, lack_of_linear_algebra(device).value_or("every query: not supported")};
}

CapabilityResult well_formed(QueryKind kind, const Capabilities& device) {
  Objections objections;
  for (const Configuration& given : survey(kind, device)) {
    if (const auto problem = malformation(given.query, given.answer)) {
      objections.add(given, *problem);
    }
  }
  return objections.result();
}

// In the opposite order, so that an answer left over from the query before shows too.
CapabilityResult repeatable(QueryKind kind, const Capabilities& device) {
  std::vector<Configuration> earlier = survey(kind, device);
  std::reverse(earlier.begin(), earlier.end());
  Objections objections;
  for (const Configuration& given : earlier) {
    const Answer again = answer_to(given.query, device);
    if (again != given.answer) objections.add(given, "later " + describe(given.query, again));
  }
  return objections.result();
}

// The enumeration.

CapabilityResult enumeration_well_formed(const Capabilities& device) {
  const auto listed = device.enumerate();
  if (!listed) return no_enumeration();
  if (listed != device.enumerate()) return {Status::Fail, "two enumerations differ"};
  Objections objections;
  for (const Configuration& entry : *listed) {
    if (const auto problem = malformation(entry.query, entry.answer)) {
      objections.add(entry, *problem);
    } else if (entry.answer.flags == 0) {
      objections.add(entry, "the enumeration may list only what is supported");
    }
  }
  return objections.result();
}

// A query without its dimensions and its group size, and those dimensions.
struct Split {
  Query rest;
  std::array<std::uint32_t, 3> dimensions{};
};

Split split(Query query) {
  std::array<std::uint32_t, 3> dimensions{};
  std::visit(
      [&](auto& q) {
        if constexpr (requires { q.group_size; }) q.group_size = 0;
        if constexpr (requires { q.matrix.shape; }) {
          const Shape shape = std::exchange(q.matrix.shape, {});
          dimensions = {shape.rows, shape.columns};
        } else if constexpr (requires { q.shape; }) {
          const ProductShape shape = std::exchange(q.shape, {});
          dimensions = {shape.m, shape.k, shape.n};
        }
      },
      query);
  return {query, dimensions};
}

// The entries of an enumeration, by all but their shapes.
class Natives {
 public:
  explicit Natives(const std::vector<Configuration>& listed) {
    for (const Configuration& entry : listed) {
      const Split parts = split(entry.query);
      entries_[parts.rest].push_back({parts.dimensions, entry.answer});
    }
  }

  // The answers of the entries whose tiles fit in the query's shape.
  std::vector<Answer> covering(const Query& query) const {
    const Split parts = split(query);
    std::vector<Answer> answers;
    const auto found = entries_.find(parts.rest);
    if (found == entries_.end()) return answers;
    for (const auto& [tile, answer] : found->second) {
      if (std::equal(tile.begin(), tile.end(), parts.dimensions.begin(), std::less_equal{})) {
        answers.push_back(answer);
      }
    }
    return answers;
  }

 private:
  struct Entry {
    std::array<std::uint32_t, 3> tile;
    Answer answer;
  };
  std::map<Query, std::vector<Entry>> entries_;
};

CapabilityResult agrees_with_enumeration(QueryKind kind, const Capabilities& device) {
  const auto listed = device.enumerate();
  if (!listed) return no_enumeration();
  const Natives natives(*listed);
  Objections objections;
  for (const Configuration& entry : *listed) {
    if (caps::kind_of(entry.query) != kind) continue;
    const Answer answer = answer_to(entry.query, device);
    // Where several tiles fit, the driver may answer for any of them.
    const std::vector<Answer> legal = natives.covering(entry.query);
    if (std::find(legal.begin(), legal.end(), answer) == legal.end()) {
      objections.add({entry.query, answer},
                     "the enumeration lists " + describe(entry.query, entry.answer));
    }
  }
  // Only D3D12 promises that the enumeration is complete.
  if (!device.limits().tier) return objections.result();
  for (const Configuration& given : granted(kind, device)) {
    if (natives.covering(given.query).empty()) {
      objections.add(given, "no entry of the enumeration covers it");
    }
  }
  return objections.result();
}

// What one kind of answer implies for another.

// At its own group size, or at another of whole waves that the product allows.
std::optional<std::string> refusal_at_some_size(caps::ConstructionQuery query,
                                                caps::GroupSizes allowed,
                                                const Capabilities& device) {
  std::vector sizes = {query.group_size};
  const std::uint32_t most = std::min(device.limits().max_group_size, kMaxGroupSize);
  for (std::uint32_t size = query.wave_size; size != 0 && size <= most; size += query.wave_size) {
    if (allowed.allow(size)) sizes.push_back(size);
  }
  for (const std::uint32_t size : sizes) {
    query.group_size = size;
    const Answer answer = caps::answer_to(query, device);
    if (!caps::grants(query, answer)) return caps::describe(query, answer);
  }
  return std::nullopt;
}

CapabilityResult groups_can_be_launched(const Capabilities& device) {
  const std::vector<Configuration> products = granted(QueryKind::ThreadGroupMultiply, device);
  if (products.empty()) return {Status::Skip, "every product at this scope: not supported"};
  const std::uint32_t most = device.limits().max_group_size;
  Objections objections;
  for (const Configuration& given : products) {
    if (given.answer.group_sizes.min <= most) continue;
    objections.add(given, fmt::format("a group has at most {} threads", most));
  }
  return objections.result();
}

template <typename Multiply>
CapabilityResult operands_are_constructible(const Capabilities& device) {
  constexpr bool kWave = std::is_same_v<Multiply, caps::WaveMultiplyQuery>;
  const std::vector<Configuration> products = granted(caps::kind_of(Multiply{}), device);
  if (products.empty()) return {Status::Skip, "every product at this scope: not supported"};
  Objections objections;
  std::set<std::pair<caps::ConstructionQuery, caps::GroupSizes>> asked;
  for (const Configuration& given : products) {
    const auto& product = std::get<Multiply>(given.query);
    std::uint32_t group_size = product.wave_size;
    if constexpr (!kWave) group_size = product.group_size;
    for (const auto& [use, type] :
         {std::pair{MatrixUse::A, product.types.a}, std::pair{MatrixUse::B, product.types.b},
          std::pair{MatrixUse::Accumulator, product.types.accumulator}}) {
      const caps::ConstructionQuery query{{type, caps::shape_of(use, product.shape), use,
                                           kWave ? MatrixScope::Wave : MatrixScope::ThreadGroup},
                                          product.wave_size,
                                          group_size};
      if (!asked.emplace(query, given.answer.group_sizes).second) continue;
      if (const auto refusal = refusal_at_some_size(query, given.answer.group_sizes, device)) {
        objections.add(given, *refusal);
      }
    }
  }
  return objections.result();
}

CapabilityResult outer_products_accumulate(const Capabilities& device) {
  const std::vector<Configuration> products = granted(QueryKind::OuterProduct, device);
  if (products.empty()) return {Status::Skip, "every outer product: not supported"};
  Objections objections;
  for (const Configuration& given : products) {
    const Query store =
        caps::AccumulateStoreQuery{std::get<caps::OuterProductQuery>(given.query).result,
                                   caps::Destination::Buffer, MatrixScope::Thread};
    const Answer answer = answer_to(store, device);
    if (!grants(store, answer)) objections.add(given, describe(store, answer));
  }
  return objections.result();
}

// Tier 1.

CapabilityResult has_vector_row(const Query& query, const caps::Tier1Vector& row,
                                const Capabilities& device) {
  const Answer answer = answer_to(query, device);
  const auto forbidden = [&](SupportFlag flag) { return answer.has(flag) && !row.allows(flag); };
  Objections objections;
  if (!grants(query, answer)) {
    objections.add({query, answer}, "Tier 1 mandates it");
  } else if (forbidden(SupportFlag::EmulatedInputs) || forbidden(SupportFlag::EmulatedOutputs)) {
    objections.add({query, answer}, "Tier 1 mandates that it is not emulated");
  }
  return objections.result();
}

CapabilityResult has_matrix_row(const caps::ProductTypes& types, const Capabilities& device) {
  const std::uint32_t limit = caps::tier1_dimension_limit(types.a);
  for (const MatrixScope scope : {MatrixScope::Wave, MatrixScope::ThreadGroup}) {
    if (small_product(types, scope, limit, device)) return {};
  }
  return {Status::Fail,
          fmt::format("multiply {} x {} -> {}: not supported in any shape with no dimension above "
                      "{}, but Tier 1 mandates it",
                      spec_name(types.a), spec_name(types.b), spec_name(types.accumulator), limit)};
}

// Only revision 0.9 says the same of ThreadGroup scope.
CapabilityResult wave_types_have_small_shapes(const Capabilities& device) {
  std::map<ComponentType, std::map<caps::ProductTypes, Configuration>> by_input;
  for (const Configuration& given : granted(QueryKind::WaveMultiply, device)) {
    const caps::ProductTypes& types = std::get<caps::WaveMultiplyQuery>(given.query).types;
    for (const ComponentType input : {types.a, types.b}) by_input[input].emplace(types, given);
  }
  if (by_input.empty()) return {Status::Skip, "every Wave multiply: not supported"};
  Objections objections;
  for (const auto& [input, products] : by_input) {
    const auto is_small = [&](const auto& product) {
      const caps::ProductTypes& types = product.first;
      const std::uint32_t limit =
          std::max(caps::tier1_dimension_limit(types.a), caps::tier1_dimension_limit(types.b));
      return small_product(types, MatrixScope::Wave, limit, device).has_value();
    };
    if (std::any_of(products.begin(), products.end(), is_small)) continue;
    objections.add(products.begin()->second,
                   fmt::format("Tier 1 mandates a shape for {} with no dimension above {}",
                               spec_name(input), caps::tier1_dimension_limit(input)));
  }
  return objections.result();
}

CaseBuilder builder(std::string_view subject, std::string_view check) {
  CaseBuilder result("caps", "query");
  return result.with("query", subject).with("check", check);
}

void add_kind(Cases& cases, QueryKind kind) {
  const auto add = [&](std::string_view check, Rule rule, std::string_view sentence,
                       CapabilityResult (*judge)(QueryKind, const Capabilities&)) {
    cases.push_back(
        builder(name(kind), check)
            .checks({rule})
            .purpose(fmt::format("For every combination of types, {}.", sentence))
            .asks(with_linalg([=](const Capabilities& device) { return judge(kind, device); })));
  };
  add("well_formed", Rule::WellFormedAnswers, "the query succeeds with a well-formed answer",
      well_formed);
  add("repeatable", Rule::ConsistentAnswers, "asking again gives the same answer", repeatable);
  add("enumerated", Rule::ConsistentAnswers, "the query and the enumeration agree",
      agrees_with_enumeration);
}

void add_tier1(Cases& cases) {
  for (const caps::Tier1Vector& row : caps::kTier1Vectors) {
    for (const auto bias : {std::optional<ComponentType>{}, std::optional{row.result}}) {
      const Query query = caps::VectorMatrixQuery{row.vector, row.matrix, bias, row.result};
      cases.push_back(builder("tier1", "vector")
                          .with("vector", row.vector)
                          .with("type", row.matrix)
                          .with("bias", bias ? "bias" : "no_bias")
                          .checks({Rule::Tier1})
                          .purpose(fmt::format("A Tier 1 device supports the {}{}.",
                                               describe(query), row.native ? ", natively" : ""))
                          .asks(with_tier1([=](const Capabilities& device) {
                            return has_vector_row(query, row, device);
                          })));
    }
  }
  for (const caps::ProductTypes& types : caps::kTier1Products) {
    cases.push_back(
        builder("tier1", "matrix")
            .with("type", types.a)
            .checks({Rule::Tier1})
            .purpose(fmt::format("A Tier 1 device multiplies {} matrices in a small enough shape.",
                                 spec_name(types.a)))
            .asks(with_tier1(
                [=](const Capabilities& device) { return has_matrix_row(types, device); })));
  }
  cases.push_back(
      builder("tier1", "small_shapes")
          .checks({Rule::Tier1})
          .purpose("Each type that is multiplied at Wave scope has a small enough shape.")
          .asks(with_tier1(wave_types_have_small_shapes)));
}

}  // namespace

Cases caps_cases() {
  Cases cases;
  const auto add = [&](std::string_view subject, std::string_view check, Rule rule,
                       const char* purpose, CapabilityTest capability_test) {
    cases.push_back(
        builder(subject, check).checks({rule}).purpose(purpose).asks(std::move(capability_test)));
  };
  add("tier", "well_formed", Rule::WellFormedAnswers,
      "The tier and the wave sizes are well formed, and do not change.",
      with_linalg(limits_are_stable));
  add("tier", "agrees", Rule::ConsistentAnswers,
      "A device reports a tier exactly if it supports some operation.", tier_agrees);
  add("enumeration", "well_formed", Rule::WellFormedAnswers,
      "The enumeration succeeds, lists well-formed answers, and does not change.",
      with_linalg(enumeration_well_formed));
  for (const QueryKind kind : caps::kQueryKinds) add_kind(cases, kind);
  add(name(QueryKind::WaveMultiply), "constructible", Rule::ConsistentAnswers,
      "Each matrix of a supported Wave product can be constructed.",
      with_linalg(operands_are_constructible<caps::WaveMultiplyQuery>));
  add(name(QueryKind::ThreadGroupMultiply), "constructible", Rule::ConsistentAnswers,
      "Each matrix of a supported ThreadGroup product can be constructed, at its group sizes.",
      with_linalg(operands_are_constructible<caps::ThreadGroupMultiplyQuery>));
  add(name(QueryKind::ThreadGroupMultiply), "launchable", Rule::ConsistentAnswers,
      "A supported ThreadGroup product needs no more threads than a group can have.",
      with_linalg(groups_can_be_launched));
  add(name(QueryKind::OuterProduct), "accumulates", Rule::ConsistentAnswers,
      "The result of a supported outer product can be accumulated into a buffer.",
      with_tier1(outer_products_accumulate));
  add_tier1(cases);
  return cases;
}

}  // namespace tilecheck::cases
