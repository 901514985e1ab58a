#include "cases/framework/show_case.h"

#include <fmt/core.h>

#include <array>

#include "cases/framework/plan.h"
#include "cases/framework/rule.h"
#include "cases/framework/test_job.h"
#include "kernel/hlsl.h"
#include "support/add_once.h"
#include "support/ids.h"

namespace tilecheck::cases {
namespace {

std::string show_launches(const std::vector<PlannedLaunch>& all) {
  std::string text = "\nLaunches:\n";
  for (const auto& [launch, plan, shader, applicability, allowances, whole] : all) {
    constexpr std::array kVerdicts = {"runs", "skips: ", "fails: "};
    text +=
        fmt::format("  wave size {}, group size {}: {}{}\n", launch.wave_size, launch.group_size,
                    kVerdicts.at(index_of(applicability.verdict)), applicability.reason);
  }
  return text;
}

std::string show_shader(const PlannedLaunch& planned) {
  std::string text = fmt::format("\nRequirements at wave size {}:\n", planned.launch.wave_size);
  std::vector<caps::Requirement> needs =
      caps::requirements(planned.shader->program, planned.launch.wave_size);
  if (planned.plan) {
    for (const caps::Requirement& gate : planned.plan->gates()) add_once(needs, gate);
  }
  for (const caps::Requirement& need : needs) text += "  " + describe(need) + "\n";
  if (needs.empty()) text += "  none\n";
  return text + "\nShader:\n" + write_hlsl(*planned.shader->kernel);
}

std::string show_driver_shader(const TestJob& test_job, const job::Device& device) {
  try {
    const auto shader = device.driver_shader(dispatch_of(test_job));
    return shader ? fmt::format("\n{} for this device:\n{}", shader->language, shader->text) : "";
  } catch (const job::Declined& declined) {
    return fmt::format("\nThis device cannot express the shader: {}\n", declined.what());
  }
}

}  // namespace

std::string show_case(const Case& test, const job::Device& device, const CaseOptions& options) {
  constexpr std::array kLevels = {"quick", "full", "on request"};
  std::string text = fmt::format("{}\n{}\n\nLevel: {}\n\nParameters:\n", test.name, test.purpose,
                                 kLevels.at(index_of(test.level)));
  for (const auto& [key, value] : test.parameters) text += fmt::format("  {}: {}\n", key, value);
  text += "\nRules:\n";
  for (const Rule rule : test.rules) {
    text += fmt::format("  {}: {}\n", text_of(rule).name, text_of(rule).sentence);
  }
  if (!runs_a_shader(test)) return text + "\nThe case only asks questions; it has no shader.\n";

  const std::vector<PlannedLaunch> all = plan_launches(test, device.capabilities(), options);
  if (all.empty()) return text + fmt::format("\nLaunches:\n  none: {}\n", kNoWaveSize);
  const PlannedLaunch& best = *most_promising(all);
  return text + show_launches(all) + show_shader(best) +
         show_driver_shader(TestJobCache(test, options.seed).of(best), device);
}

}  // namespace tilecheck::cases
