#pragma once

#include <array>
#include <functional>
#include <memory>
#include <span>
#include <unordered_map>
#include <vector>

#include "check/check.h"

namespace tilecheck::check {

using MakeCheck = std::function<std::unique_ptr<Check>(Context&)>;

// Those that need only one execution, which is all but `not-portable`.
std::vector<MakeCheck> all_checks();

// Shows each operation of the CPU device to the checks that watch it.
class Checker final : public cpu::Observer {
 public:
  explicit Checker(const std::vector<MakeCheck>& checks = all_checks());

  // Those of the last job, in the order that they first happened. They point to its shaders.
  std::vector<Finding> take_findings() { return context_.take_findings(); }

  void begin_job(const job::Job& job) override;
  void convert_layout(const job::LayoutConversion& conversion,
                      std::uint64_t destination_bytes) override;
  void begin_dispatch(const job::Dispatch& dispatch, std::uint32_t wave_size) override;
  void begin_group(const std::array<std::uint32_t, 3>& group) override;
  bool watches_before(const program::Instruction& instruction) const override;
  bool watches_after(const program::Instruction& instruction) const override;
  void before(const cpu::WaveView& wave) override;
  void after(const cpu::WaveView& wave) override;
  void rendezvous(std::span<const cpu::WaveView* const> waves) override;

 private:
  struct Watchers {
    const Site* site = nullptr;
    std::vector<Check*> before;
    std::vector<Check*> after;
  };

  const Watchers* watchers_of(const program::Instruction& instruction) const;
  // The same, for an instruction that has a site.
  const Watchers& recall(const program::Instruction& instruction);
  Operation operation(const Site& site, std::span<const cpu::WaveView* const> waves);

  Context context_;
  std::vector<std::unique_ptr<Check>> checks_;
  std::unordered_map<const program::Instruction*, Watchers> watchers_;
  // By the instruction's address. A hash table's look-up is a sixth of what a load's checks cost.
  std::array<const Watchers*, 64> recent_{};
  std::vector<LaneAccess> accesses_;
  std::vector<const cpu::WaveView*> waiting_;
  std::vector<const cpu::WaveView*> together_;
};

}  // namespace tilecheck::check
