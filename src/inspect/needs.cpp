#include "inspect/needs.h"

#include <fmt/core.h>

#include <algorithm>

#include "caps/applicability.h"
#include "caps/rules.h"
#include "spec/limits.h"
#include "support/overloaded.h"

namespace tilecheck::inspect {
namespace {

using program::Program;

Need judge_product(const caps::ProductTypes& types) {
  using enum ComponentType;
  if (std::ranges::count(caps::kTier1Products, types) != 0) return {.tier1 = Tier1::TypesOnly};
  if (types != caps::ProductTypes{F16, F16, F16}) return {};
  return {.remark = "the sources disagree on whether these types are mandatory"};
}

// Whatever can be multiplied can be constructed.
Need judge_construction(const MatrixType& matrix) {
  for (const auto& [a, b, accumulator] : caps::kTier1Products) {
    const std::array by_use = {a, b, accumulator};
    if (by_use[index_of(matrix.use)] == matrix.component) return {.tier1 = Tier1::TypesOnly};
  }
  return {};
}

Need judge_vector(const caps::VectorMatrixQuery& query, std::optional<MatrixLayout> layout) {
  if (!caps::is_mandatory(query)) return {};
  if (layout && is_transposed(*layout)) return {.remark = "the answer must have TRANSPOSE"};
  if (is_fp8(query.matrix) && layout != MatrixLayout::MulOptimal) {
    return {.remark = "only from MulOptimal, if the answer has EMULATED_INPUTS"};
  }
  return {.tier1 = Tier1::Guaranteed};
}

Need judge(const caps::Requirement& requirement) {
  return std::visit(
      Overloaded{
          [](const caps::ConstructionQuery& q) { return judge_construction(q.matrix); },
          [](const caps::WaveMultiplyQuery& q) { return judge_product(q.types); },
          [](const caps::ThreadGroupMultiplyQuery& q) { return judge_product(q.types); },
          [&](const caps::VectorMatrixQuery& q) { return judge_vector(q, requirement.layout); },
          [](const auto&) { return Need{}; },
      },
      requirement.query);
}

// The wave size changes only that field of a requirement, so the lists line up.
std::vector<Need> queries_of(const Program& program, const std::vector<std::uint32_t>& wave_sizes) {
  std::vector<Need> needs;
  for (const std::uint32_t wave_size : wave_sizes) {
    const std::vector<caps::Requirement> requirements = caps::requirements(program, wave_size);
    for (std::size_t i = 0; i < requirements.size(); ++i) {
      if (i == needs.size()) needs.push_back(judge(requirements[i]));
      auto& asked = needs[i].asked;
      if (asked.empty() || asked.back() != requirements[i]) asked.push_back(requirements[i]);
    }
  }
  return needs;
}

template <typename Predicate>
bool has_instruction(const Program& program, const Predicate& predicate) {
  return std::ranges::any_of(program.blocks, [&](const program::Block& block) {
    return std::ranges::any_of(block.instructions, predicate);
  });
}

bool converts_beyond_tier1(const program::Instruction& instruction) {
  const auto* types = std::get_if<program::Conversion>(&instruction.attribute);
  return types != nullptr && !caps::tier1_converts(types->from, types->to);
}

std::vector<std::string> beyond_tier1(const Program& program, const Needs& needs) {
  std::vector<std::string> reasons;
  const auto open = std::ranges::count_if(
      needs.queries, [](const Need& need) { return need.tier1 != Tier1::Guaranteed; });
  if (open != 0) {
    reasons.push_back(
        fmt::format("it may say no to {} of the {} queries", open, needs.queries.size()));
  }
  if (has_instruction(program, converts_beyond_tier1)) {
    reasons.emplace_back("it may lack a Convert that the shader uses");
  }
  if (needs.wave_sizes.size() < kWaveSizes.size()) {
    reasons.emplace_back("it may lack the shader's wave size");
  }
  if (caps::group_shared_bytes(program) > kDefaultGroupSharedBytes) {
    reasons.push_back(
        fmt::format("it may have only {} bytes of group-shared memory", kDefaultGroupSharedBytes));
  }
  return reasons;
}

// Every refusal, where caps::applicability gives only the first.
std::vector<std::string> refusals(const Program& program, std::uint32_t wave_size,
                                  const caps::Capabilities& capabilities) {
  const caps::Applicability whole = caps::applicability(program, wave_size, capabilities);
  if (whole.verdict == caps::Verdict::Execute) return {};
  std::vector<std::string> reasons = {whole.reason};
  for (const caps::Requirement& requirement : caps::requirements(program, wave_size)) {
    caps::Applicability one = caps::applicability(requirement, capabilities);
    if (one.verdict != caps::Verdict::Execute && one.reason != whole.reason &&
        one.reason != reasons.back()) {
      reasons.push_back(std::move(one.reason));
    }
  }
  return reasons;
}

ProfileVerdict verdict_of(const Program& program, const std::vector<std::uint32_t>& wave_sizes,
                          const cpu::Profile& profile) {
  const caps::TableCapabilities capabilities(profile.capabilities);
  const caps::Limits limits = capabilities.limits();
  const auto candidates = caps::fitting_sizes_first(program, limits, profile.choices.wave_size);
  ProfileVerdict verdict{.name = profile.name};
  for (const std::uint32_t wave_size : candidates) {
    std::vector<std::string> missing = refusals(program, wave_size, capabilities);
    if (caps::leaves_a_wave_partial(program, wave_size)) {
      missing.push_back(fmt::format(
          "a wave size that fits: at {}, a group of {} threads leaves a wave partial, and a "
          "Wave-scope matrix needs every lane",
          wave_size, program.group_size()));
    }
    if (missing.empty()) return {profile.name, wave_size};
    if (verdict.missing.empty() || missing.size() < verdict.missing.size()) {
      verdict.missing = std::move(missing);
    }
  }
  if (candidates.empty()) {
    const std::string up_to = wave_sizes.size() > 1 ? fmt::format(" to {}", wave_sizes.back()) : "";
    verdict.missing = {fmt::format("wave size {}{}: the device has {} to {}", wave_sizes.front(),
                                   up_to, limits.min_wave_size, limits.max_wave_size)};
  }
  return verdict;
}

}  // namespace

Needs needs_of(const Program& program, const std::vector<cpu::Profile>& profiles) {
  Needs needs{.uses_linalg =
                  has_instruction(program, [](const auto& one) { return is_linalg(one.op); })};
  for (const std::uint32_t size : kWaveSizes) {
    const auto& allowed = program.wave_size;
    if (!allowed || (size >= allowed->min && size <= allowed->max)) {
      needs.wave_sizes.push_back(size);
    }
  }
  needs.queries = queries_of(program, needs.wave_sizes);
  needs.beyond_tier1 = beyond_tier1(program, needs);
  for (const cpu::Profile& profile : profiles) {
    needs.profiles.push_back(verdict_of(program, needs.wave_sizes, profile));
  }
  return needs;
}

}  // namespace tilecheck::inspect
