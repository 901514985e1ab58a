#include "caps/applicability.h"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <iterator>
#include <set>
#include <utility>

#include "caps/rules.h"

namespace tilecheck::caps {
namespace {

using program::Program;

Applicability skip(std::string reason) {
  return {Verdict::Skip, std::move(reason)};
}

Applicability fail(std::string reason) {
  return {Verdict::Fail, std::move(reason)};
}

Applicability judge_limits(const Limits& limits, bool needs_linalg) {
  if (const auto problem = malformation(limits)) {
    return fail(fmt::format("the device reports {}, but {}", describe(limits), *problem));
  }
  if (needs_linalg && limits.tier == Tier::None) return skip("linear algebra tier: not supported");
  return {};
}

Applicability judge_answer(const Requirement& requirement, const Answer& answer,
                           const Limits& limits) {
  const Query& query = requirement.query;
  const auto with = [&](std::string_view remark) { return describe(query, answer).append(remark); };
  if (const auto problem = malformation(query, answer)) return fail(with(", but " + *problem));
  if (!answer.has(SupportFlag::Supported)) {
    const bool mandatory = limits.tier == Tier::Tier1 && is_mandatory(query);
    return mandatory ? fail(with(", but Tier 1 mandates it")) : skip(with(""));
  }
  if (!grants(query, answer)) return skip(with(", which leaves out this group size"));
  if (const auto layout = requirement.layout) {
    if (is_transposed(*layout) && !answer.has(SupportFlag::Transpose)) {
      return skip(with(", without TRANSPOSE"));
    }
    if (answer.has(SupportFlag::EmulatedInputs) &&
        stored_layout(*layout) != MatrixLayout::MulOptimal) {
      return skip(with(fmt::format(", which needs MulOptimal and not {}", spec_name(*layout))));
    }
  }
  return {.answered = {{query, answer}}};
}

Applicability judge(const Requirement& requirement, const Capabilities& capabilities,
                    const Limits& limits) {
  try {
    return judge_answer(requirement, capabilities.ask(requirement.query), limits);
  } catch (const QueryFailure& failure) {
    return fail(
        fmt::format("{}: the query failed: {}", describe(requirement.query), failure.what()));
  }
}

Applicability judge_size(const Program& program, std::uint32_t wave_size, const Limits& limits) {
  if (wave_size < limits.min_wave_size || wave_size > limits.max_wave_size) {
    return skip(fmt::format("wave size {}: the device has {} to {}", wave_size,
                            limits.min_wave_size, limits.max_wave_size));
  }
  if (const auto& allowed = program.wave_size;
      allowed && (wave_size < allowed->min || wave_size > allowed->max)) {
    return skip(fmt::format("wave size {}: the shader allows {} to {}", wave_size, allowed->min,
                            allowed->max));
  }
  if (program.group_size() > limits.max_group_size) {
    return skip(fmt::format("group size {}: the device allows {}", program.group_size(),
                            limits.max_group_size));
  }
  if (const std::uint64_t bytes = group_shared_bytes(program); bytes > limits.group_shared_bytes) {
    return skip(
        fmt::format("{} group-shared bytes: the device has {}", bytes, limits.group_shared_bytes));
  }
  return {};
}

struct Usage {
  bool linalg = false;
  std::set<std::pair<ComponentType, ComponentType>> conversions;  // From and to.
};

Usage usage_of(const Program& program) {
  Usage usage;
  for (const program::Block& block : program.blocks) {
    for (const program::Instruction& instruction : block.instructions) {
      usage.linalg = usage.linalg || is_linalg(instruction.op);
      if (const auto* conversion = std::get_if<program::Conversion>(&instruction.attribute)) {
        usage.conversions.emplace(conversion->from, conversion->to);
      }
    }
  }
  return usage;
}

Applicability judge(const Program& program, std::uint32_t wave_size,
                    const Capabilities& capabilities) {
  const Limits limits = capabilities.limits();
  const Usage usage = usage_of(program);
  Applicability all = judge_limits(limits, usage.linalg);
  if (all.verdict == Verdict::Execute) all = judge_size(program, wave_size, limits);
  if (all.verdict != Verdict::Execute) return all;

  // A refusal does not end the questions, or it could hide a failure.
  const auto merge = [&all](Applicability one) {
    all.answered.insert(all.answered.end(), one.answered.begin(), one.answered.end());
    if (one.verdict > all.verdict) {
      all.verdict = one.verdict;
      all.reason = std::move(one.reason);
    }
  };
  for (const Requirement& requirement : requirements(program, wave_size)) {
    merge(judge(requirement, capabilities, limits));
  }
  if (limits.tier) {
    for (const auto& [from, to] : usage.conversions) {
      if (all.verdict != Verdict::Execute) break;
      if (auto reason = reason_not_to_convert(from, to, capabilities)) merge(skip(*reason));
    }
  }
  return all;
}

Applicability failed_query(const QueryFailure& failure) {
  return fail(fmt::format("a capability query failed: {}", failure.what()));
}

}  // namespace

Applicability applicability(const Program& program, std::uint32_t wave_size,
                            const Capabilities& capabilities) {
  try {
    return judge(program, wave_size, capabilities);
  } catch (const QueryFailure& failure) {
    return failed_query(failure);
  }
}

Applicability applicability(const Requirement& requirement, const Capabilities& capabilities) {
  try {
    const Limits limits = capabilities.limits();
    Applicability device = judge_limits(limits, true);
    if (device.verdict != Verdict::Execute) return device;
    return judge(requirement, capabilities, limits);
  } catch (const QueryFailure& failure) {
    return failed_query(failure);
  }
}

std::vector<std::uint32_t> candidate_wave_sizes(const Program& program, const Limits& limits,
                                                std::uint32_t favourite) {
  std::vector<std::uint32_t> sizes = wave_sizes_of(limits);
  const auto to_front = [&sizes](std::uint32_t size) {
    const auto found = std::find(sizes.begin(), sizes.end(), size);
    if (found != sizes.end()) std::rotate(sizes.begin(), found, found + 1);
  };
  to_front(favourite);
  if (const auto& allowed = program.wave_size) {
    std::erase_if(sizes, [&](auto size) { return size < allowed->min || size > allowed->max; });
    if (allowed->preferred) to_front(*allowed->preferred);
  }
  return sizes;
}

bool leaves_a_wave_partial(const Program& program, std::uint32_t wave_size) {
  return program.group_size() % wave_size != 0 &&
         std::ranges::any_of(program.values, [](const program::Value& value) {
           return value.type.matrix && value.type.matrix->scope == MatrixScope::Wave;
         });
}

std::vector<std::uint32_t> fitting_sizes_first(const Program& program, const Limits& limits,
                                               std::uint32_t favourite) {
  std::vector<std::uint32_t> sizes = candidate_wave_sizes(program, limits, favourite);
  if (sizes.empty() || !leaves_a_wave_partial(program, sizes.front())) return sizes;
  const auto is_partial = [&](std::uint32_t size) { return leaves_a_wave_partial(program, size); };
  std::vector<std::uint32_t> ordered;
  std::ranges::remove_copy_if(sizes, std::back_inserter(ordered), is_partial);
  std::ranges::sort(ordered, std::greater<>());
  std::ranges::copy_if(sizes, std::back_inserter(ordered), is_partial);
  return ordered;
}

WaveSizeChoice choose_wave_size(const Program& program, const Capabilities& capabilities,
                                std::uint32_t favourite) {
  const Limits limits = capabilities.limits();
  std::string refusal;
  for (const std::uint32_t size : fitting_sizes_first(program, limits, favourite)) {
    Applicability answer = applicability(program, size, capabilities);
    if (answer.verdict != Verdict::Skip) return {size, std::move(answer)};
    if (refusal.empty()) refusal = std::move(answer.reason);
  }
  if (refusal.empty()) {
    refusal = fmt::format("the shader allows none of the device's wave sizes, {} to {}",
                          limits.min_wave_size, limits.max_wave_size);
  }
  return {.applicability = skip(std::move(refusal))};
}

}  // namespace tilecheck::caps
