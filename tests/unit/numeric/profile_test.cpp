#include "devices/cpu/profile.h"

#include <gtest/gtest.h>

#include <filesystem>
#include <set>

#include "support/files.h"

namespace tilecheck::cpu {
namespace {

TEST(Profiles, ReferenceComesFirstAndMakesTheDefaultChoices) {
  EXPECT_EQ(built_in_profiles().front(), "reference");
  EXPECT_EQ(load_profile("reference").choices, Choices{});
}

TEST(Profiles, EachReadsBackFromWhatIsWritten) {
  const auto file = std::filesystem::path(testing::TempDir()) / "tilecheck_profile_test.json";
  for (const std::string& name : built_in_profiles()) {
    const Profile profile = load_profile(name);
    EXPECT_EQ(profile.name, name);
    write_text_file(file, write_profile(profile));
    const Profile again = load_profile(file.string());
    EXPECT_EQ(again.choices, profile.choices) << name;
    EXPECT_EQ(write_profile(again), write_profile(profile)) << name;
  }
  std::filesystem::remove(file);
}

template <typename Getter>
std::size_t values_taken(Getter get) {
  std::set<decltype(get(Choices{}))> values;
  for (const std::string& name : built_in_profiles())
    values.insert(get(load_profile(name).choices));
  return values.size();
}

TEST(Profiles, BetweenThemTheyTakeEveryValueOfEveryChoice) {
  EXPECT_GE(values_taken([](const Choices& c) { return c.wave_size; }), 5U);
  EXPECT_EQ(values_taken([](const Choices& c) { return c.lane_map; }), 6U);
  EXPECT_EQ(values_taken([](const Choices& c) { return c.duplicate_elements; }), 2U);
  EXPECT_EQ(values_taken([](const Choices& c) { return c.accumulator_layout; }), 2U);
  EXPECT_EQ(values_taken([](const Choices& c) { return c.bounds_check; }), 2U);
  EXPECT_EQ(values_taken([](const Choices& c) { return c.address_width; }), 2U);
  EXPECT_EQ(values_taken([](const Choices& c) { return c.vector_padding; }), 2U);
  EXPECT_EQ(values_taken([](const Choices& c) { return c.opaque_layout; }), 3U);
  EXPECT_EQ(values_taken([](const Choices& c) { return c.arithmetic.sum_order; }), 3U);
  EXPECT_EQ(values_taken([](const Choices& c) { return c.arithmetic.sum_width; }), 4U);
  EXPECT_EQ(values_taken([](const Choices& c) { return c.arithmetic.sum_rounding; }), 2U);
  EXPECT_EQ(values_taken([](const Choices& c) { return c.arithmetic.conversion_rounding; }), 2U);
  EXPECT_EQ(values_taken([](const Choices& c) { return c.arithmetic.subnormals; }), 2U);
  EXPECT_EQ(values_taken([](const Choices& c) { return c.arithmetic.fp8_overflow; }), 2U);
  EXPECT_EQ(values_taken([](const Choices& c) { return c.arithmetic.bfloat16_conversion; }), 2U);
}

}  // namespace
}  // namespace tilecheck::cpu
