// The framework refuses data that a wrong result would pass.

#include <gmock/gmock.h>

#include <cstdint>

#include "cases/framework/case_builder.h"
#include "cases/framework/plan.h"
#include "cases/framework/test_job.h"
#include "oracle/case_error.h"

namespace tilecheck::cases {
namespace {

using enum ComponentType;

// A sum of `terms` equal products, which are each just above 1.
void make_job(ComponentType type, std::uint32_t terms) {
  const auto plan_sum = [=](Plan& plan) {
    const Region result = plan.output("result", type, {1, 1});
    plan.data([=](Data& data) {
      const oracle::Matrix factors = oracle::filled(type, {1, terms}, 1 + 0x1p-7);
      data.expect(result, oracle::bounded_product({factors, transposed(factors), type}), {},
                  {.data_set = "long"});
    });
  };
  CaseBuilder builder("vague", "multiply");
  test_job_at(builder.checks({Rule::Precision}).runs(waves(1), plan_sum), {32, 32}, 1);
}

TEST(VagueData, IsRefusedByName) {
  const auto is_refused = testing::ThrowsMessage<oracle::CaseError>(
      testing::HasSubstr("result (long) can hardly fail"));
  EXPECT_THAT([] { make_job(BFloat16, 128); }, is_refused);
  EXPECT_THAT([] { make_job(F16, 1024); }, is_refused);
  EXPECT_NO_THROW(make_job(BFloat16, 8));
  EXPECT_NO_THROW(make_job(F32, 1024));
}

}  // namespace
}  // namespace tilecheck::cases
