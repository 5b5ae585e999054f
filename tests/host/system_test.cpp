#include <csignal>

#include <gmock/gmock.h>
#include <unistd.h>

#include "common/files.hpp"
#include "common/process.hpp"
#include "common/text.hpp"
#include "common/unicode.hpp"
#include "host/run/heartbeat.hpp"
#include "host/system/platform.hpp"
#include "tests/support/program.hpp"

namespace assay::host {
namespace {

TEST(Heartbeat, TellsOfAnObstacleRightAfterAPlainBeat) {
  std::string heard;
  listen_to_heartbeat([&](uint64_t /*done*/, uint64_t /*total*/, const std::string& obstacle) {
    heard = obstacle;
  });
  heartbeat();
  heartbeat("a held device");
  listen_to_heartbeat({});
  EXPECT_EQ(heard, "a held device");
}

TEST(LivenessPipe, ThatClosedBeforeItWasWatchedStillEndsTheProcess) {
  const auto watch = [](bool is_closed) {
    Pipe liveness = make_pipe();
    if (is_closed) liveness.writer = {};
    die_when_closed(liveness.reader.get());
    _exit(0);
  };
  EXPECT_EXIT(watch(true), testing::KilledBySignal(SIGKILL), "");
  // The pipe closes as the process exits, too late to change its status.
  EXPECT_EXIT(watch(false), testing::ExitedWithCode(0), "");
}

TEST(Programs, RunInTheirFolderWithTheirVariablesAndNoInput) {
  const test::Scratch scratch;
  const ProgramResult result =
      run_program({.arguments = {"sh", "-c", "cat; pwd -P; env | grep ^HOME= >&2; exit 3"},
                   .variables = {"HOME=/elsewhere"},
                   .folder = scratch.path()});
  EXPECT_EQ(result.out, absolute_path(real_path(scratch.path())) + "\n");
  EXPECT_EQ(result.err, "HOME=/elsewhere\n");
  EXPECT_EQ(result.end.text(), "exited with status 3");
}

TEST(Programs, GetDescriptorsWhoseNumbersCross) {
  Pipe one = make_pipe();
  Pipe two = make_pipe();
  const int first = one.writer.get();
  const int second = two.writer.get();
  const std::string script =
      "echo a >&" + std::to_string(first) + "; echo b >&" + std::to_string(second);
  ASSERT_TRUE(
      Process({{"bash", "-c", script}, {{first, second}, {second, first}}}).wait().succeeded());
  one.writer = {};
  two.writer = {};
  EXPECT_EQ(read_to_end(one.reader.get(), "one"), "b\n");
  EXPECT_EQ(read_to_end(two.reader.get(), "two"), "a\n");
}

TEST(Programs, ThatAreMissingOrKilledSaySo) {
  EXPECT_THAT([] { run_program({{"/nonexistent/tool"}}); },
              testing::ThrowsMessage<Failed>(testing::HasSubstr("cannot start /nonexistent/tool")));
  const ProcessEnd end = run_program({{"sh", "-c", "kill -TERM $$"}}).end;
  EXPECT_EQ(end.signal, SIGTERM);
  EXPECT_FALSE(end.succeeded());
  EXPECT_EQ(end.text(), "was killed by SIGTERM (terminated)");
}

TEST(MachineLocks, HaveOneHolderUntilItLetsGo) {
  const std::string name = "assay-test-" + std::to_string(getpid());
  auto held = try_machine_lock(name);
  ASSERT_TRUE(held);
  EXPECT_FALSE(try_machine_lock(name));
  EXPECT_EQ(machine_lock_holder(name), getpid());
  held.reset();
  EXPECT_TRUE(try_machine_lock(name));
}

TEST(Globs, HaveOnlyStarAndQuestionMarkAsSpecial) {
  EXPECT_TRUE(matches_glob("w[n=?]/*", "w[n=4]/a:0/b"));
  EXPECT_FALSE(matches_glob("w[n=4]", "wn"));
  EXPECT_TRUE(matches_glob("*\\*[!a\\", ".x\\y[!a\\"));
  EXPECT_FALSE(matches_glob("a\\*", "a*"));
}

TEST(Unicode, IsCutOnlyBetweenCharacters) {
  const std::string text = "e\u0301\u4e2d!";  // Of 1, 2, 3 and 1 bytes, and 1, 0, 2 and 1 columns.
  EXPECT_EQ(text_width(text), 4);
  EXPECT_EQ(cut_to_bytes(text, 5), "e\u0301");
  EXPECT_EQ(cut_to_width(text, 2), "e\u0301");
  EXPECT_EQ(cut_to_width(text, 3), "e\u0301\u4e2d");
  EXPECT_EQ(find_invalid_utf8(text), std::string::npos);
  EXPECT_EQ(find_invalid_utf8(text + "\xed\xa0\x80"), 7);
}

}  // namespace
}  // namespace assay::host
