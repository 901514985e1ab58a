#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <set>
#include <string>

#include "dxil/reader.h"
#include "support/files.h"

namespace tilecheck::dxil {
namespace {

using testing::ElementsAre;
using testing::IsSupersetOf;

program::Program read_shader(const std::string& name) {
  const auto file = std::filesystem::path(TILECHECK_SOURCE_DIR) / "tests/shaders" / name;
  return read_container(read_file(file, 1U << 20), name).program;
}

template <typename List>
std::set<std::string> names_in(const List& list) {
  std::set<std::string> names;
  for (const auto& entry : list) names.insert(entry.name);
  return names;
}

TEST(Names, ComeFromDebugInformation) {
  for (const char* build : {"control_flow.zi.dxil", "control_flow.od.dxil"}) {
    EXPECT_THAT(names_in(read_shader(build).values),
                IsSupersetOf({"id", "branch", "company", "peers", "chosen"}))
        << build;
  }
  EXPECT_THAT(names_in(read_shader("control_flow.dxil").values), ElementsAre(""));
}

TEST(Names, AreTheUsersAndNotTheHeaders) {
  const program::Program program = read_shader("packed_sum.renumbered.dxil");
  EXPECT_THAT(names_in(program.values), ElementsAre("", "filled", "i", "id", "j"));
  EXPECT_THAT(names_in(program.arrays), ElementsAre("Shared"));
  EXPECT_THAT(names_in(program.resources), ElementsAre("Out"));
}

}  // namespace
}  // namespace tilecheck::dxil
