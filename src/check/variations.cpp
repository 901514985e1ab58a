#include "check/variations.h"

#include <fmt/core.h>

#include <algorithm>

#include "caps/applicability.h"
#include "program/group_shared_rules.h"

namespace tilecheck::check {
namespace {

using program::Op;
using program::Program;

bool touches_elements(const Site& site) {
  return accesses_elements(site.op());
}

// Get and Set by an index that Length() did not give are the usual mistake.
bool gets_or_sets(const Site& site) {
  return site.op() == Op::MatrixGet || site.op() == Op::MatrixSet;
}

bool asks_accumulator_layout(const Site& site) {
  return site.op() == Op::AccumulatorLayout;
}

bool moves_shared_matrix(const Site& site) {
  return site.moves_matrix() && site.space == Space::GroupShared;
}

bool nowhere(const Site& /*site*/) {
  return false;
}

template <typename Value>
Variation with(const CheckedRun& run, std::string name, Value cpu::Choices::* choice, Value value) {
  Variation variation{std::move(name), run.profile.choices};
  variation.choices.*choice = value;
  return variation;
}

OpenChoice lane_map(const CheckedRun& run) {
  OpenChoice choice{
      "the lane map", Severity::Error, "Which thread holds which element is the device's choice.",
      "Loop up to Length(), and ask GetCoordinate() which element each index is.", gets_or_sets};
  if (!has_site(run.job, touches_elements)) return choice;
  constexpr std::array kNames = {"blocks of rows", "blocks of columns", "interleaved elements",
                                 "scattered elements"};
  for (std::size_t i = 0; i < kNames.size(); ++i) {
    const auto map = static_cast<cpu::LaneMap>(i);
    if (map == run.profile.choices.lane_map) continue;
    choice.variations.push_back(with(run, kNames[i], &cpu::Choices::lane_map, map));
  }
  return choice;
}

OpenChoice duplicated_elements(const CheckedRun& run) {
  OpenChoice choice{"duplicated elements", Severity::Error,
                    "Several threads may hold the same element.",
                    "Treat every copy alike, and do not add up what Get() gives: store the matrix "
                    "to group-shared memory and read that.",
                    gets_or_sets};
  if (!has_site(run.job, touches_elements)) return choice;
  const bool duplicates = !run.profile.choices.duplicate_elements;
  choice.variations = {with(run, duplicates ? "each element in two threads" : "no duplicates",
                            &cpu::Choices::duplicate_elements, duplicates)};
  return choice;
}

OpenChoice accumulator_layout(const CheckedRun& run) {
  OpenChoice choice{"the accumulator layout", Severity::Error,
                    "AccumulatorLayout() gives A on some devices and B on others.",
                    "Make both cases compute the same result.", asks_accumulator_layout};
  if (!has_site(run.job, asks_accumulator_layout)) return choice;
  const MatrixUse other =
      run.profile.choices.accumulator_layout == MatrixUse::A ? MatrixUse::B : MatrixUse::A;
  choice.variations = {with(run, fmt::format("layout {}", spec_name(other)),
                            &cpu::Choices::accumulator_layout, other)};
  return choice;
}

// Through its operations, or through memory that lanes in lockstep can share with no barrier.
bool could_notice_wave_size(const Program& program) {
  const auto notices = [&](const program::Instruction& instruction) {
    const Op op = instruction.op;
    return kind(op) == program::OpKind::WaveId || kind(op) == program::OpKind::Wave;
  };
  return std::ranges::any_of(program.blocks,
                             [&](const program::Block& block) {
                               return std::ranges::any_of(block.instructions, notices);
                             }) ||
         std::ranges::any_of(sites_of(program), [](const Site& site) {
           return site.space == Space::GroupShared || site.scope == MatrixScope::Wave ||
                  touches_elements(site);
         });
}

OpenChoice wave_size(const CheckedRun& run) {
  OpenChoice choice{"the wave size", Severity::Warning,
                    "Unless the shader says otherwise, a wave has from 4 to 128 lanes.",
                    "Add [WaveSize(N)], or work from WaveGetLaneCount() and GetGroupWaveCount().",
                    nowhere};
  const caps::TableCapabilities capabilities(run.profile.capabilities);
  std::vector<std::uint32_t> others;
  for (const job::Shader* shader : shaders_of(run.job)) {
    const Program& program = shader->program;
    if (!could_notice_wave_size(program)) continue;
    std::vector<std::uint32_t> sizes =
        caps::candidate_wave_sizes(program, capabilities.limits(), run.profile.choices.wave_size);
    std::erase_if(sizes, [&](std::uint32_t size) {
      return caps::applicability(program, size, capabilities).verdict != caps::Verdict::Execute;
    });
    if (!sizes.empty()) others.insert(others.end(), sizes.begin() + 1, sizes.end());
  }
  for (const std::uint32_t size : {32, 64, 16, 8, 128, 4}) {  // The most common first.
    if (std::ranges::count(others, size) == 0) continue;
    Variation variation =
        with(run, fmt::format("wave size {}", size), &cpu::Choices::wave_size, size);
    variation.change_shader = [](job::Shader& shader) {
      if (shader.program.wave_size) shader.program.wave_size->preferred.reset();
    };
    choice.variations.push_back(std::move(variation));
  }
  return choice;
}

OpenChoice bounds_policy(const CheckedRun& run) {
  OpenChoice choice{"the bounds policy", Severity::Warning,
                    "A device checks bounds for each element, or for the whole matrix.",
                    "Pad the buffer, so that no matrix is only partly inside it.", nowhere};
  if (std::ranges::count(run.findings, Kind::BufferOutOfBounds, &Finding::kind) == 0) return choice;
  using enum cpu::BoundsCheck;
  const bool whole = run.profile.choices.bounds_check == PerElement;
  choice.variations = {with(run, whole ? "whole-matrix checks" : "per-element checks",
                            &cpu::Choices::bounds_check, whole ? WholeMatrix : PerElement)};
  return choice;
}

bool rules_differ(const job::Shader* shader) {
  return group_shared_note(shader->program, shader->group_shared_rules).has_value();
}

OpenChoice group_shared_rules(const CheckedRun& run) {
  OpenChoice choice{"the group-shared rules", Severity::Warning,
                    "Under the preview rules, offset and stride count the array's elements and "
                    "most values are converted; under the current ones they count the matrix's, "
                    "and bits are copied.",
                    "Use an array of the matrix's own type, where the two agree.",
                    moves_shared_matrix};
  const std::vector<const job::Shader*> shaders = shaders_of(run.job);
  const auto affected = std::ranges::find_if(shaders, rules_differ);
  if (affected == shaders.end()) return choice;
  const bool preview = (*affected)->group_shared_rules == GroupSharedRules::Current;
  choice.variations = {{preview ? "the preview rules" : "the current rules", run.profile.choices,
                        [preview](job::Shader& shader) {
                          shader.group_shared_rules =
                              preview ? GroupSharedRules::Preview : GroupSharedRules::Current;
                        }}};
  return choice;
}

}  // namespace

std::vector<OpenChoice> open_choices(const CheckedRun& run) {
  std::vector<OpenChoice> choices = {lane_map(run),           duplicated_elements(run),
                                     accumulator_layout(run), wave_size(run),
                                     bounds_policy(run),      group_shared_rules(run)};
  std::erase_if(choices, [](const OpenChoice& choice) { return choice.variations.empty(); });
  return choices;
}

bool depends_on_order(const Site& site) {
  return site.effect == Effect::Atomic || site.op() == program::Op::UpdateCounter;
}

std::vector<const job::Shader*> shaders_of(const job::Job& job) {
  std::vector<const job::Shader*> shaders;
  for (const job::Step& step : job.steps) {
    const auto* dispatch = std::get_if<job::Dispatch>(&step);
    if (dispatch != nullptr && std::ranges::count(shaders, dispatch->shader.get()) == 0) {
      shaders.push_back(dispatch->shader.get());
    }
  }
  return shaders;
}

bool has_site(const job::Job& job, bool (*predicate)(const Site&)) {
  return std::ranges::any_of(shaders_of(job), [&](const job::Shader* shader) {
    return std::ranges::any_of(sites_of(shader->program), predicate);
  });
}

}  // namespace tilecheck::check
