#pragma once

#include <array>
#include <functional>
#include <map>
#include <memory>
#include <span>
#include <vector>

#include "check/check.h"

namespace tilecheck::check {

using MakeCheck = std::function<std::unique_ptr<Check>(Context&)>;

// Those that need only one execution, which is all but `not-portable` and `not-reached`.
std::vector<MakeCheck> all_checks();

// What an execution did, beyond its findings.
struct Trace {
  std::vector<std::uint32_t> wave_sizes;  // By dispatch.
  // By site: whether it is a LinAlg operation that ran.
  std::map<const job::Shader*, std::vector<bool>> reached;
  std::uint64_t most_turns = 0;  // Roughly how often the waves of one group went round loops.
};

// Shows each operation of the CPU device to the checks that watch it. Its results are those of the
// last job, and point to that job's shaders.
class Checker final : public cpu::Observer {
 public:
  struct Setup {
    std::vector<MakeCheck> checks = all_checks();
    std::vector<ConvertedBuffer> converted;
    cpu::WaveOrder wave_order = cpu::WaveOrder::BySeed;
    // Called now and then while the job runs. It may throw, which ends the job.
    std::function<void(const Checker&)> pulse;
  };

  Checker();
  explicit Checker(Setup setup);

  std::vector<Finding> findings() const { return context_.findings(); }
  const Trace& trace() const { return trace_; }
  bool has_relied_on_waves() const { return context_.has_relied_on_waves; }
  // During a pulse: where the waves of the running group are.
  std::vector<Party> waves() const;

  void begin_job(const job::Job& job) override;
  void convert_layout(const job::LayoutConversion& conversion,
                      std::uint64_t destination_bytes) override;
  void begin_dispatch(const job::Dispatch& dispatch, std::uint32_t wave_size,
                      const cpu::Choices& choices) override;
  cpu::WaveOrder wave_order() const override { return setup_.wave_order; }
  void begin_group(const std::array<std::uint32_t, 3>& group) override;
  bool watches_before(const program::Instruction& instruction) const override;
  bool watches_after(const program::Instruction& instruction) const override;
  bool watches_branch(std::uint32_t block) const override;
  void before(const cpu::WaveView& wave) override;
  void after(const cpu::WaveView& wave) override;
  void rendezvous(std::span<const cpu::WaveView* const> waves) override;
  void after_rendezvous(std::span<const cpu::WaveView* const> waves) override;
  void branch(const cpu::Branching& branching) override;
  void keeps_looping(std::span<const cpu::WavePlace> waves) override;

 private:
  struct Watchers {
    const Site* site = nullptr;
    std::vector<Check*> before;
    std::vector<Check*> after;
    bool has_run = false;
  };

  bool cannot_go_wrong(const Site& site) const;
  const Watchers& watchers_of(const program::Instruction& instruction) const;
  Watchers& recall(const program::Instruction& instruction);
  void find_accesses(const Site& site, const cpu::WaveView& wave);
  void show_before(Watchers& watchers, std::span<const cpu::WaveView* const> waves);
  template <typename Visit>
  void for_each_team(std::span<const cpu::WaveView* const> waves, const Visit& visit);
  void beat(std::uint64_t turns);

  Setup setup_;
  Context context_;
  Trace trace_;
  std::vector<std::unique_ptr<Check>> checks_;
  std::vector<Watchers> watchers_;  // By site.
  // By the instruction's address. A hash table's look-up is a sixth of what a load's checks cost.
  std::array<Watchers*, 1024> recent_{};
  std::vector<LaneAccess> accesses_;
  std::vector<const cpu::WaveView*> waiting_;
  std::vector<const cpu::WaveView*> together_;
  std::vector<cpu::WavePlace> places_;
  std::uint64_t turns_ = 0;  // In this group.
};

}  // namespace tilecheck::check
