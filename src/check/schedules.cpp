#include "check/schedules.h"

#include <algorithm>
#include <limits>
#include <memory>

#include "worker/stage.h"

namespace tilecheck::check {

class Schedules::Recorder final : public Check {
 public:
  Recorder(Context& context, Schedules& owner, Sample& sample)
      : Check(context), owner_(owner), sample_(sample) {}

  void begin_job() override { sample_.writers.resize(context().buffers.size()); }
  void begin_dispatch() override { ++dispatch_; }

  bool watches(const Site& site) const override {
    return site.space == Space::Buffer && site.effect != Effect::Read;
  }

  void before(const Operation& operation) override {
    const auto next = static_cast<Writer>(
        std::min<std::size_t>(owner_.writers_.size() + 1, std::numeric_limits<Writer>::max()));
    const Writer writer =
        owner_.writers_.try_emplace({dispatch_, operation.site.original}, next).first->second;
    for (const LaneAccess& access : operation.accesses) {
      const job::View& view = access.binding->view;
      std::vector<Writer>& writers = sample_.writers[index_of(view.buffer)];
      writers.resize(context().buffers[index_of(view.buffer)].size);
      access.for_each_run([&](std::uint64_t begin, std::uint64_t end) {
        std::fill_n(&writers[view.offset + begin], end - begin, writer);
      });
    }
  }

 private:
  Schedules& owner_;
  Sample& sample_;
  std::size_t dispatch_ = 0;
};

// Any two waves or lanes come in both orders.
std::vector<Schedules::Sample> Schedules::sample(const Variation& variation) {
  std::vector<Sample> samples;
  for (const cpu::WaveOrder order : {cpu::WaveOrder::Ascending, cpu::WaveOrder::Descending}) {
    const InStage stage(Stage::Dispatch, "running the shader again in another order");
    Sample& taken = samples.emplace_back();
    const MakeCheck record = [&](Context& context) {
      return std::make_unique<Recorder>(context, *this, taken);
    };
    Checker checker({.checks = {record}, .wave_order = order});
    taken.outputs = execute(run_, variation, 1, &checker);
  }
  return samples;
}

// A few schedules leave some bytes as they were by chance. So a store that gives any byte another
// value has all its bytes set aside.
std::vector<std::uint64_t> Schedules::set_aside(const Variation& variation,
                                                std::span<job::Buffer> outputs) {
  if (usual_.empty()) usual_ = sample({"the same choices", run_.profile.choices});
  const std::vector<Sample> varied = sample(variation);
  const std::array<const Sample*, 4> all = {&usual_[0], &usual_[1], &varied[0], &varied[1]};
  const auto has_moved = [&](std::size_t buffer, std::size_t at) {
    const auto differs = [&](const Sample& sample, const job::Buffer& seen) {
      return sample.outputs[buffer].bytes[at] != seen.bytes[at];
    };
    return differs(usual_[0], run_.outputs[buffer]) || differs(usual_[1], run_.outputs[buffer]) ||
           differs(varied[0], outputs[buffer]) || differs(varied[1], outputs[buffer]);
  };
  const auto writer_in = [](const Sample* sample, std::size_t buffer, std::size_t at) {
    return sample->writers[buffer].empty() ? Writer{0} : sample->writers[buffer][at];
  };

  std::vector<bool> is_unsteady(writers_.size() + 1);
  for (std::size_t buffer = 0; buffer < outputs.size(); ++buffer) {
    for (std::size_t at = 0; at < outputs[buffer].bytes.size(); ++at) {
      if (!has_moved(buffer, at)) continue;
      for (const Sample* sample : all) is_unsteady[writer_in(sample, buffer, at)] = true;
    }
  }
  is_unsteady[0] = false;

  std::vector<std::uint64_t> counts(outputs.size());
  for (std::size_t buffer = 0; buffer < outputs.size(); ++buffer) {
    for (std::size_t at = 0; at < outputs[buffer].bytes.size(); ++at) {
      const auto is_by_unsteady_store = [&](const Sample* sample) {
        return static_cast<bool>(is_unsteady[writer_in(sample, buffer, at)]);
      };
      if (!has_moved(buffer, at) && std::ranges::none_of(all, is_by_unsteady_store)) continue;
      outputs[buffer].bytes[at] = run_.outputs[buffer].bytes[at];
      ++counts[buffer];
    }
  }
  return counts;
}

}  // namespace tilecheck::check
