// Scores --check as planted faults score the suite. Whether a mutant's output can change is found
// by running it on many legal devices, with no check.

#include <gtest/gtest.h>

#include <algorithm>
#include <filesystem>
#include <iostream>
#include <map>
#include <set>

#include "devices/cpu/device.h"
#include "exec/checking.h"
#include "support/error.h"
#include "unit/check/mutants.h"

namespace tilecheck::check {
namespace {

namespace fs = std::filesystem;

class InOrder final : public cpu::Observer {
 public:
  explicit InOrder(cpu::WaveOrder order) : order_(order) {}
  cpu::WaveOrder wave_order() const override { return order_; }

 private:
  cpu::WaveOrder order_;
};

std::vector<fs::path> correct_shaders() {
  std::vector<fs::path> pipelines;
  for (const char* folder :
       {"examples/legal", "tests/shaders/check/clean", "tests/shaders/check/kernels"}) {
    for (const auto& entry : fs::directory_iterator(fs::path(TILECHECK_SOURCE_DIR) / folder)) {
      const fs::path& file = entry.path();
      // Its output changes by rounding, which the comparison of bits below cannot tell from a
      // fault.
      if (file.extension() == ".yaml" && file.stem() != "mean-in-any-order")
        pipelines.push_back(file);
    }
  }
  std::ranges::sort(pipelines);
  return pipelines;
}

const cpu::Profile& reference() {
  static const cpu::Profile kProfile = cpu::load_profile("reference");
  return kProfile;
}

class Subject {
 public:
  explicit Subject(const fs::path& pipeline)
      : prepared_(exec::prepare({.pipeline = pipeline.string(),
                                 .shader = fs::path(pipeline).replace_extension(".dxil").string()},
                                [](const std::string& /*warning*/) {})),
        shader_(*dispatch_of(prepared_.bound.job).shader) {}

  const program::Program& program() const { return shader_.program; }

  // How many of each kind and severity.
  std::map<std::pair<Kind, Severity>, int> findings(const program::Program& program) {
    prepared_.bound.job = job_with(program);
    std::map<std::pair<Kind, Severity>, int> counts;
    FullCheck setup = exec::full_check_for(prepared_, 1);
    setup.run_first = [&](cpu::Observer& observer) {
      return cpu::make_device(reference(), {.observer = &observer})->run(prepared_.bound.job);
    };
    setup.progress = [&](const Outcome& outcome) {
      counts.clear();
      for (const Finding& finding : outcome.findings) ++counts[{finding.kind, finding.severity}];
    };
    check_fully(prepared_.bound.job, setup);
    return counts;
  }

  // At each wave size there are two devices, which differ in every other choice but arithmetic.
  bool output_can_change(const program::Program& program) {
    std::set<std::vector<Bytes>> outputs;
    const std::uint32_t groups = dispatch_of(prepared_.bound.job).groups[0];
    std::size_t devices = 0;
    for (const std::uint32_t size : allowed_wave_sizes({program}, reference())) {
      for (const bool is_contrary : {false, true}) {
        cpu::Profile profile = reference();
        profile.choices.lane_map = static_cast<cpu::LaneMap>(devices++ * 3 % 4);
        job::Job job = job_with(is_contrary ? with_groups_reversed(program, groups) : program);
        dispatch_of(job).wave_size = size;
        if (is_contrary) {
          profile.choices.duplicate_elements = true;
          profile.choices.accumulator_layout = MatrixUse::B;
          profile.choices.bounds_check = cpu::BoundsCheck::WholeMatrix;
          profile.choices.unwritten = 0;
        }
        InOrder order(is_contrary ? cpu::WaveOrder::Descending : cpu::WaveOrder::Ascending);
        std::vector<Bytes> bytes;
        for (job::Buffer& buffer :
             cpu::make_device(profile, {.observer = &order})->run(job).buffers) {
          bytes.push_back(std::move(buffer.bytes));
        }
        outputs.insert(std::move(bytes));
        if (outputs.size() > 1) return true;
      }
    }
    return false;
  }

 private:
  static job::Dispatch& dispatch_of(job::Job& job) {
    return std::get<job::Dispatch>(*std::ranges::find_if(job.steps, [](const job::Step& step) {
      return std::holds_alternative<job::Dispatch>(step);
    }));
  }

  job::Job job_with(const program::Program& program) const {
    job::Job job = prepared_.bound.job;
    dispatch_of(job).shader = std::make_shared<job::Shader>(
        job::Shader{.program = program, .group_shared_rules = shader_.group_shared_rules});
    return job;
  }

  exec::Prepared prepared_;
  job::Shader shader_;
};

TEST(Score, EveryMutantWhoseOutputCanChangeDrawsAFinding) {
  std::map<Mutation, int> changing;
  int total = 0;
  for (const fs::path& pipeline : correct_shaders()) {
    SCOPED_TRACE(pipeline.filename().string());
    Subject subject(pipeline);
    auto usual = subject.findings(subject.program());
    for (const auto& [key, count] : usual)
      EXPECT_EQ(key.second, Severity::Warning) << name(key.first);
    ASSERT_FALSE(subject.output_can_change(subject.program()));

    for (const Mutant& mutant : mutants_of(subject.program())) {
      ++total;
      if (!subject.output_can_change(mutant.program)) continue;
      ++changing[mutant.mutation];
      const auto is_new = [&](const auto& entry) {
        return entry.first.first != Kind::NotReached && entry.second > usual[entry.first];
      };
      EXPECT_TRUE(std::ranges::any_of(subject.findings(mutant.program), is_new)) << mutant.name;
    }
  }
  std::cout << total << " mutants; by mutation, those whose output can change:";
  for (const Mutation mutation : {Mutation::DropBarrier, Mutation::DropSplat, Mutation::DropStore,
                                  Mutation::ShiftIndex, Mutation::FixWaveSize}) {
    std::cout << ' ' << changing[mutation];
    EXPECT_GE(changing[mutation], 3) << "too few to score mutation " << index_of(mutation);
  }
  std::cout << '\n';
}

}  // namespace
}  // namespace tilecheck::check
