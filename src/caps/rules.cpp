#include "caps/rules.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <numeric>

#include "spec/limits.h"
#include "support/overloaded.h"

namespace tilecheck::caps {
namespace {

using Problem = std::optional<std::string>;

Problem flags_problem(const Answer& answer) {
  if (answer.flags > 0xF) return "only the low four flag bits are defined";
  if (answer.flags != 0 && !answer.has(SupportFlag::Supported)) {
    return "no flag may be set without SUPPORTED";
  }
  return std::nullopt;
}

Problem matrix_flags_problem(const Answer& answer) {
  if (Problem problem = flags_problem(answer)) return problem;
  if (answer.has(SupportFlag::EmulatedInputs) || answer.has(SupportFlag::Transpose)) {
    return "EMULATED_INPUTS and TRANSPOSE belong to vector-matrix multiplies only";
  }
  return std::nullopt;
}

Problem group_sizes_problem(const GroupSizes& sizes) {
  if (sizes.min == 0) return "the minimum group size may not be 0";
  if (!sizes.allow(sizes.max)) return "the maximum group size must be a multiple of the minimum";
  if (sizes.preferred != 0 && !sizes.allow(sizes.preferred)) {
    return "the preferred group size must be 0 or a valid size";
  }
  return std::nullopt;
}

bool supports(const Capabilities& capabilities, const VectorMatrixQuery& query) {
  return capabilities.ask(query).has(SupportFlag::Supported);
}

template <typename Test>
bool for_some_result(const Test& test) {
  return std::ranges::any_of(kComponentTypes,
                             [&](ComponentType type) { return is_native(type) && test(type); });
}

bool takes_vector(ComponentType vector, const Capabilities& capabilities) {
  const auto with_matrix = [&](ComponentType matrix) {
    return for_some_result([&](ComponentType result) {
      return supports(capabilities, {vector, matrix, std::nullopt, result});
    });
  };
  // The likeliest comes first, to spare a driver the other questions.
  return with_matrix(vector) || std::ranges::any_of(kComponentTypes, with_matrix);
}

bool takes_bias(ComponentType bias, ComponentType result, const Capabilities& capabilities) {
  return std::ranges::any_of(kComponentTypes, [&](ComponentType matrix) {
    return std::ranges::any_of(std::array{matrix, ComponentType::F16, ComponentType::F32},
                               [&](ComponentType vector) {
                                 return supports(capabilities, {vector, matrix, bias, result});
                               });
  });
}

}  // namespace

Problem malformation(const Limits& limits) {
  if (limits.tier && *limits.tier != Tier::None && *limits.tier != Tier::Tier1) {
    return "the tier must be 0 or 0x10";
  }
  if (!std::has_single_bit(limits.min_wave_size) || !std::has_single_bit(limits.max_wave_size)) {
    return "wave sizes must be powers of two";
  }
  if (limits.max_wave_size < limits.min_wave_size) {
    return "the maximum wave size may not be below the minimum";
  }
  return std::nullopt;
}

Problem malformation(const Query& query, const Answer& answer) {
  return std::visit(
      Overloaded{[&](const WaveMultiplyQuery&) { return matrix_flags_problem(answer); },
                 [&](const ThreadGroupMultiplyQuery&) -> Problem {
                   if (Problem problem = matrix_flags_problem(answer)) return problem;
                   return answer.flags == 0 ? Problem{} : group_sizes_problem(answer.group_sizes);
                 },
                 [&](const VectorMatrixQuery& q) -> Problem {
                   if (Problem problem = flags_problem(answer)) return problem;
                   if (answer.has(SupportFlag::EmulatedInputs) && !is_fp8(q.matrix) &&
                       q.vector == q.matrix) {
                     return "EMULATED_INPUTS needs an FP8 matrix, or a vector of another type";
                   }
                   return std::nullopt;
                 },
                 [&](const auto&) -> Problem {
                   if (answer.flags > 1) return "a BOOL must be 0 or 1";
                   return std::nullopt;
                 }},
      query);
}

bool grants(const Query& query, const Answer& answer) {
  const auto* group = std::get_if<ThreadGroupMultiplyQuery>(&query);
  return answer.has(SupportFlag::Supported) &&
         (group == nullptr || answer.group_sizes.allow(group->group_size));
}

Problem lack_of_linear_algebra(const Capabilities& capabilities) {
  const std::optional<Tier> tier = capabilities.limits().tier;
  if (tier == Tier::None) return "linear algebra tier: not supported";
  if (tier) return std::nullopt;
  const auto listed = capabilities.enumerate();
  return listed && listed->empty() ? Problem("every query: not supported") : std::nullopt;
}

// It is owed from a native type to FP8, and to any type that a product takes as its vector. And
// dx::linalg turns a bias into the result's type with it, so a device that takes the bias has it.
Problem reason_not_to_convert(ComponentType from, ComponentType to,
                              const Capabilities& capabilities) {
  const auto as_bias = [&](ComponentType result) { return takes_bias(from, result, capabilities); };
  if (!is_native(from) && !for_some_result(as_bias)) {
    return fmt::format("Convert from {0}: no vector-matrix multiply with a {0} bias is supported",
                       spec_name(from));
  }
  if (is_fp8(to) || takes_vector(to, capabilities) || (is_native(to) && as_bias(to))) {
    return std::nullopt;
  }
  return fmt::format("Convert to {0}: no vector-matrix multiply with a {0} vector is supported",
                     spec_name(to));
}

bool tier1_converts(ComponentType from, ComponentType to) {
  return is_native(from) &&
         (is_fp8(to) || std::ranges::count(kTier1Vectors, to, &Tier1Vector::vector) != 0);
}

std::vector<std::uint32_t> wave_sizes_of(const Limits& limits) {
  std::vector<std::uint32_t> sizes;
  for (const std::uint32_t size : kWaveSizes) {
    if (size >= limits.min_wave_size && size <= limits.max_wave_size) sizes.push_back(size);
  }
  return sizes;
}

std::uint32_t usual_group_size(const GroupSizes& sizes, std::uint32_t wave_size) {
  if (sizes.allow(sizes.preferred)) return sizes.preferred;
  const std::uint32_t whole_waves = std::lcm(sizes.min, wave_size);
  return sizes.allow(whole_waves) ? whole_waves : sizes.min;
}

bool is_mandatory(const Query& query) {
  const auto* q = std::get_if<VectorMatrixQuery>(&query);
  if (q == nullptr || q->bias.value_or(q->result) != q->result) return false;
  return std::any_of(kTier1Vectors.begin(), kTier1Vectors.end(), [&](const Tier1Vector& row) {
    return row.vector == q->vector && row.matrix == q->matrix && row.result == q->result;
  });
}

}  // namespace tilecheck::caps
