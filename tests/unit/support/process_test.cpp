#include "support/process.h"

#include <gmock/gmock.h>

#include "support/child.h"
#include "support/error.h"
#include "support/printable.h"

namespace tilecheck {
namespace {

using namespace std::chrono_literals;

TEST(Process, KeepsTheStreamsApartAndGivesTheExitCode) {
  const ProcessOutput output =
      run_process({"sh", "-c", "cat; echo \"$0\"; echo no >&2; exit 7", "a b"});
  EXPECT_EQ(output.out, "a b\n");
  EXPECT_EQ(output.err, "no\n");
  EXPECT_EQ(describe(output.end), "exit code 7");
}

TEST(Process, ReadsMoreThanAPipeHolds) {
  EXPECT_EQ(run_process({"head", "-c", "5000000", "/dev/zero"}).out.size(), 5000000);
}

TEST(Process, NamesTheSignal) {
  EXPECT_EQ(describe(run_process({"sh", "-c", "kill -TERM $$"}).end), "signal 15 (SIGTERM)");
}

TEST(Process, StopsAtTheTimeout) {
  EXPECT_EQ(run_process({"sleep", "1000"}, 10ms).end.kind, ProcessEnd::Kind::TimedOut);
}

TEST(Process, DoesNotWaitForAGrandchildThatHoldsThePipes) {
  EXPECT_TRUE(run_process({"sh", "-c", "sleep 100000 &"}).end.succeeded());
}

TEST(Process, NamesAProgramThatIsMissing) {
  EXPECT_THAT([] { run_process({"no-such-program"}); },
              testing::ThrowsMessage<Unavailable>(testing::HasSubstr("no-such-program")));
}

TEST(Child, PrintingStaysOutOfTheChannel) {
  Child child({"sh", "-c", "read word; echo noise; echo \"got $word\" >&0"});
  child.send("this\n");
  ChildOutput output;
  while (!child.read(output)) continue;
  EXPECT_EQ(output.channel, "got this\n");
  EXPECT_EQ(output.out, "noise\n");
  child.send("to nobody\n");
}

TEST(Printable, KeepsTextAndEscapesTheRest) {
  EXPECT_EQ(printable("a\t\xc3\xa9\xf0\x9f\x99\x82\r\n"), "a\t\xc3\xa9\xf0\x9f\x99\x82\n");
  EXPECT_EQ(printable("\x1b[2J\r\xc2\x9b"), R"(\x1b[2J\x0d\xc2\x9b)");
  EXPECT_EQ(printable("\xff\xc0\x80\xed\xa0\x80\xe2\x82"), R"(\xff\xc0\x80\xed\xa0\x80\xe2\x82)");
}

TEST(Printable, OneLineHasNoWayToStartAnother) {
  EXPECT_EQ(one_line("\xc3\xa9\t\n1 passed\r\n\r\v"),
            "\xc3\xa9\t"
            R"(\x0a1 passed\x0a\x0d\x0b)");
  EXPECT_EQ(one_line("\xc2\x85\xe2\x80\xa8\xe2\x80\xa9"), R"(\xc2\x85\xe2\x80\xa8\xe2\x80\xa9)");
}

}  // namespace
}  // namespace tilecheck
