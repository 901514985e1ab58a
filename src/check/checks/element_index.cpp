// element-index

#include <fmt/core.h>

#include <algorithm>

#include "check/check.h"

namespace tilecheck::check {
namespace {

class ElementIndex final : public Check {
 public:
  using Check::Check;

  void begin_dispatch() override { shortest_.assign(context().sites.size(), {}); }

  bool watches(const Site& site) const override {
    return accesses_elements(site.op()) && site.op() != program::Op::MatrixLength;
  }

  void before(const Operation& operation) override {
    constexpr std::size_t kIndex = 1;
    const cpu::WaveView& wave = operation.wave();
    const bool is_within_every_thread =
        wave.is_uniform(kIndex) &&
        wave.operand(kIndex, wave.active().first()) < shortest(operation.site);
    if (is_within_every_thread) return;
    cpu::LaneMask beyond;
    wave.active().for_each([&](std::uint32_t lane) {
      if (wave.operand(kIndex, lane) >= wave.matrix_length(lane)) beyond.add(lane);
    });
    if (!beyond.any()) return;
    const std::uint32_t lane = beyond.first();
    context().report({Kind::ElementIndex, Severity::Warning}, operation.site, wave, lane, [&] {
      const std::uint64_t index = wave.operand(kIndex, lane);
      const std::uint32_t length = wave.matrix_length(lane);
      return Finding{
          .text = fmt::format("{} is given the index {}, but Length() is {} in this thread",
                              operation.site.name, index, length),
          .values = {{"index", index}, {"length", length}},
          .rule =
              "From Length() on, Get gives zero, Set does nothing and GetCoordinate gives "
              "UINT_MAX.",
          .fix = "Loop while the index is below Length(), which differs by device and thread."};
    });
  }

 private:
  // The least that Length() gives in any thread.
  std::uint32_t shortest(const Site& site) {
    std::optional<std::uint32_t>& known = shortest_[index_of(site.id)];
    if (known) return *known;
    const cpu::Distribution distribution = context().distribution_of(*site.matrix);
    known = UINT32_MAX;
    for (std::uint32_t thread = 0; thread < context().threads_at(site.matrix->scope); ++thread) {
      known = std::min(*known, distribution.length(thread));
    }
    return *known;
  }

  std::vector<std::optional<std::uint32_t>> shortest_;  // By site.
};

}  // namespace

std::unique_ptr<Check> element_index_check(Context& context) {
  return std::make_unique<ElementIndex>(context);
}

}  // namespace tilecheck::check
