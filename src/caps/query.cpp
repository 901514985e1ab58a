#include "caps/query.h"

#include <fmt/core.h>

#include <array>
#include <string_view>

#include "caps/capabilities.h"
#include "support/overloaded.h"

namespace tilecheck::caps {
namespace {

std::string describe_product(const ProductTypes& types, ProductShape shape) {
  return fmt::format("{} x {} -> {}, {} (MxKxN)", spec_name(types.a), spec_name(types.b),
                     spec_name(types.accumulator), name(shape));
}

std::string describe_tier(std::optional<Tier> tier) {
  if (!tier) return "an API without tiers";
  if (*tier == Tier::None) return "no tier";
  if (*tier == Tier::Tier1) return "tier 1.0";
  return fmt::format("tier {:#x}", static_cast<std::uint32_t>(*tier));
}

}  // namespace

std::string describe_flags(std::uint32_t flags) {
  if (flags == 0) return "not supported";
  constexpr std::array<std::string_view, 4> kNames = {"SUPPORTED", "EMULATED_INPUTS",
                                                      "EMULATED_OUTPUTS", "TRANSPOSE"};
  std::string text;
  const auto add = [&](std::string_view part) { text.append(text.empty() ? "" : " | ") += part; };
  for (std::size_t bit = 0; bit < kNames.size(); ++bit) {
    if ((flags >> bit & 1) != 0) add(kNames[bit]);
  }
  if (const std::uint32_t unknown = flags >> kNames.size() << kNames.size(); unknown != 0) {
    add(fmt::format("{:#x}", unknown));
  }
  return text;
}

std::string describe(const Query& query) {
  return std::visit(
      Overloaded{
          [](const ConstructionQuery& q) {
            return fmt::format("construction of {} at wave size {}, group size {}",
                               tilecheck::describe(q.matrix), q.wave_size, q.group_size);
          },
          [](const WaveMultiplyQuery& q) {
            return fmt::format("Wave multiply {} at wave size {}",
                               describe_product(q.types, q.shape), q.wave_size);
          },
          [](const ThreadGroupMultiplyQuery& q) {
            return fmt::format("ThreadGroup multiply {} at wave size {}, group size {}",
                               describe_product(q.types, q.shape), q.wave_size, q.group_size);
          },
          [](const VectorMatrixQuery& q) {
            return fmt::format("vector-matrix multiply of {} vector, {} matrix, {} bias -> {}",
                               spec_name(q.vector), spec_name(q.matrix),
                               q.bias ? spec_name(*q.bias) : "no", spec_name(q.result));
          },
          [](const OuterProductQuery& q) {
            return fmt::format("outer product {} -> {}", spec_name(q.input), spec_name(q.result));
          },
          [](const AccumulateStoreQuery& q) {
            return fmt::format(
                "accumulate-store of {} to {} at {} scope", spec_name(q.type),
                q.destination == Destination::Buffer ? "a buffer" : "group-shared memory",
                spec_name(q.scope));
          }},
      query);
}

std::string describe(const Query& query, const Answer& answer) {
  std::string text = fmt::format("{}: {}", describe(query), describe_flags(answer.flags));
  if (std::holds_alternative<ThreadGroupMultiplyQuery>(query) && answer.flags != 0) {
    const GroupSizes& sizes = answer.group_sizes;
    text += fmt::format(" (group sizes: min {}, max {}, preferred {})", sizes.min, sizes.max,
                        sizes.preferred);
  }
  return text;
}

std::string describe(const Limits& limits) {
  return fmt::format("{}, wave sizes {} to {}, groups of up to {} threads, {} group-shared bytes",
                     describe_tier(limits.tier), limits.min_wave_size, limits.max_wave_size,
                     limits.max_group_size, limits.group_shared_bytes);
}

}  // namespace tilecheck::caps
