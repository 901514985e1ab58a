// A failure shows the inputs that a case names for an element. They must be all that it depends on.

#include <gtest/gtest.h>

#include <algorithm>
#include <set>
#include <string>

#include "caps/table.h"
#include "cases/catalogue.h"
#include "cases/framework/test_job.h"
#include "devices/cpu/device.h"
#include "support/random.h"

namespace tilecheck::cases {
namespace {

using oracle::ExpectedResult;

void copy_inputs(const ExpectedResult& result, Coordinate at, const job::Job& from, job::Job& to) {
  for (const oracle::Input& input : result.inputs) {
    const oracle::Block part = input.part(at);
    if (part.shape.elements() == 0) continue;
    ASSERT_LE(part.first.row + part.shape.rows, input.shape.rows) << input.name;
    ASSERT_LE(part.first.column + part.shape.columns, input.shape.columns) << input.name;
    oracle::Placement placement = input.placement;
    placement.offset = address(input.type, placement, part.first);
    write_matrix(to.buffers[input.buffer].bytes, placement,
                 read_matrix(from.buffers[input.buffer].bytes, placement, input.type, part.shape));
  }
}

bool is_right(const ExpectedResult& result, Coordinate at, const Bytes& bytes) {
  return std::ranges::any_of(result.alternatives, [&](const oracle::AcceptableMatrix& legal) {
    const std::uint64_t offset = address(legal.type, result.placement, at);
    return legal.at(at).accepts(legal.type, oracle::read_element(legal.type, bytes, offset));
  });
}

// Cases whose names begin alike, and that agree in these, have one piece of code say their inputs.
std::string kind_of(const Case& test) {
  std::string kind = test.name.substr(0, test.name.find('.', test.name.find('.') + 1));
  for (const auto& [key, value] : test.parameters) {
    if (key == "operation" || key == "scope" || key == "layout" || key == "spread") kind += value;
  }
  return kind;
}

// All other data is that of another seed, and the element must still come out right.
TEST(Inputs, AloneDecideTheirElement) {
  const auto device = cpu::make_device(cpu::load_profile("reference"), {});
  const caps::Capabilities& capabilities = device->capabilities();
  Random random(1);
  std::set<std::string> kinds;
  std::size_t needed_their_inputs = 0;
  for (const Case& test : catalogue(caps::native_configurations(capabilities))) {
    if (test.level != Level::Quick || !runs_a_shader(test) || kinds.contains(kind_of(test)))
      continue;
    const std::vector<PlannedLaunch> launches = plan_launches(test, capabilities, {1, 32});
    if (launches.empty() || launches[0].applicability.verdict != caps::Verdict::Execute) continue;
    kinds.insert(kind_of(test));
    const TestJob first = TestJobCache(test, 1).of(launches[0]);
    const TestJob other = TestJobCache(test, 2).of(launches[0]);
    const job::Execution unmixed = device->run(other.job);
    for (const oracle::ExpectedBuffer& buffer : first.expectation.buffers) {
      std::vector<const ExpectedResult*> results;
      for (const ExpectedResult& result : buffer.results) {
        if (!result.rule.empty()) results.push_back(&result);
      }
      for (int sample = 0; sample < 3 && !results.empty(); ++sample) {
        const ExpectedResult& result = *results[random.below(results.size())];
        const Shape shape = result.alternatives.front().shape;
        const Coordinate at{static_cast<std::uint32_t>(random.below(shape.rows)),
                            static_cast<std::uint32_t>(random.below(shape.columns))};
        job::Job mixed = other.job;
        copy_inputs(result, at, first.job, mixed);
        EXPECT_TRUE(is_right(result, at, device->run(mixed).buffers[buffer.buffer].bytes))
            << test.name << ": " << result.name << " " << oracle::place_text(shape, at);
        if (!is_right(result, at, unmixed.buffers[buffer.buffer].bytes)) ++needed_their_inputs;
      }
    }
  }
  RecordProperty("kinds", static_cast<int>(kinds.size()));
  EXPECT_GT(kinds.size(), 100U);
  EXPECT_GT(needed_their_inputs, kinds.size());
}

}  // namespace
}  // namespace tilecheck::cases
