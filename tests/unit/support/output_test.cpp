#include "support/output.h"

#include <fcntl.h>
#include <gmock/gmock.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <filesystem>
#include <iterator>
#include <string>

#include "support/error.h"
#include "support/files.h"

namespace tilecheck {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;
using testing::ThrowsMessage;

class Output : public testing::Test {
 protected:
  void SetUp() override {
    std::string pattern = testing::TempDir() + "output-XXXXXX";
    ASSERT_NE(mkdtemp(pattern.data()), nullptr);
    folder = pattern;
    file = folder / "file";
    write_text_file(file, "old");
  }
  void TearDown() override { fs::remove_all(folder); }

  static std::string content(const fs::path& path) { return read_text_file(path, 1000); }
  std::ptrdiff_t entries() const { return std::distance(fs::directory_iterator(folder), {}); }

  fs::path folder;
  fs::path file;
};

TEST_F(Output, NothingChangesBeforeTheCommit) {
  {
    OutputFile output(file);
    output.write("new");
    output.close();
  }
  EXPECT_EQ(content(file), "old");
  EXPECT_EQ(entries(), 1);
}

TEST_F(Output, AFullDiskLeavesTheOldFile) {
  rlimit before{};
  getrlimit(RLIMIT_FSIZE, &before);
  const rlimit small{100, before.rlim_max};
  setrlimit(RLIMIT_FSIZE, &small);
  bool refused = false;
  try {
    write_text_file(file, std::string(200, 'x'));
  } catch (const Unavailable&) {
    refused = true;
  }
  setrlimit(RLIMIT_FSIZE, &before);
  EXPECT_TRUE(refused);
  EXPECT_EQ(content(file), "old");
  EXPECT_EQ(entries(), 1);
}

TEST_F(Output, LinksAndPermissionsStay) {
  constexpr auto kOdd = static_cast<fs::perms>(0741);
  fs::permissions(file, kOdd);
  fs::create_symlink("file", folder / "link");
  fs::create_symlink("later", folder / "dangling");
  write_text_file(folder / "link", "new");
  write_text_file(folder / "dangling", "made");
  EXPECT_EQ(content(file), "new");
  EXPECT_EQ(content(folder / "later"), "made");
  EXPECT_EQ(fs::status(file).permissions(), kOdd);
  EXPECT_TRUE(fs::is_symlink(folder / "link") && fs::is_symlink(folder / "dangling"));
}

TEST_F(Output, WhatIsNoFileIsRefused) {
  fs::create_symlink("circle", folder / "circle");
  for (const fs::path& path : {folder, folder / "circle", folder / "absent/file", fs::path()}) {
    EXPECT_THROW(write_text_file(path, "new"), Unavailable) << path;
  }
  EXPECT_EQ(entries(), 2);
}

TEST_F(Output, APipeIsWrittenToAndAClosedOneIsAnError) {
  const fs::path pipe = folder / "pipe";
  ASSERT_EQ(mkfifo(pipe.c_str(), 0600), 0);
  const int reader = open(pipe.c_str(), O_RDONLY | O_NONBLOCK);
  write_text_file(pipe, "new");
  std::array<char, 8> got{};
  EXPECT_EQ(read(reader, got.data(), got.size()), 3);
  OutputFile output(pipe);
  close(reader);
  output.write("more");
  EXPECT_THAT([&] { output.commit(); }, ThrowsMessage<Unavailable>(HasSubstr("Broken pipe")));
  EXPECT_TRUE(fs::is_fifo(pipe));
}

TEST_F(Output, ADescriptorIsWrittenWhereItStands) {
  const int descriptor = open(file.c_str(), O_WRONLY);
  lseek(descriptor, 0, SEEK_END);
  write_text_file("/dev/fd/" + std::to_string(descriptor), " new");
  EXPECT_EQ(write(descriptor, " last", 5), 5);
  close(descriptor);
  EXPECT_EQ(content(file), "old new last");
}

TEST_F(Output, TheGuardKnowsAFileByAnyName) {
  fs::create_symlink("file", folder / "link");
  fs::create_hard_link(file, folder / "twin");
  fs::create_symlink("later", folder / "dangling");
  FileGuard guard;
  guard.reads(file, "the shader");
  guard.reads(folder / "link", "the same shader");
  for (const char* name : {"file", "link", "twin", "./file", "absent/../file"}) {
    EXPECT_THAT([&] { guard.writes(folder / name, "--save"); },
                ThrowsMessage<InputError>(HasSubstr("--save would replace the shader")));
  }
  guard.writes(folder / "later", "--html");
  EXPECT_THROW(guard.writes(folder / "dangling", "--junit"), InputError);
  EXPECT_THROW(guard.reads(folder / "later", "the baseline"), InputError);
  guard.writes("/dev/null", "--html");
  EXPECT_NO_THROW(guard.writes("/dev/null", "--junit"));
}

}  // namespace
}  // namespace tilecheck
