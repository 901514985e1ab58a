#include "cases/plain_draw.h"

#include "cases/families/family.h"
#include "cases/shaders/coverage.h"

namespace tilecheck::cases {

Case plain_draw(program::ShaderStage stage) {
  // It has enough waves to reach every part of a GPU that draws.
  const Coverage coverage{"all", stage,
                          stage == program::ShaderStage::Pixel ? job::Rectangle{0, 0, 32, 32}
                                                               : job::Rectangle{0, 0, 1024, 1}};
  return coverage.runs(CaseBuilder(coverage.prefix("plain"), "copy"), [=](Plan& plan) {
    const Region colours = plan.input_vectors("colours", {ComponentType::F32, 4}, coverage.lanes());
    const Region output = plan_output(plan, coverage, plan.load_vector(colours, coverage.lane()));
    plan.data([=](Data& data) {
      const Matrix values = whole_numbers(data.random(), colours.type, colours.shape, 0, 999);
      data.put(colours, values);
      expect_output(data, coverage, output, values, {colours});
    });
  });
}

}  // namespace tilecheck::cases
