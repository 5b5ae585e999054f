// `assay top` in a real terminal: a tmux server of the test's own.
#include <csignal>
#include <thread>

#include "host/system/files.hpp"
#include "tests/cli/suites.hpp"

namespace assay::test {
namespace {

using namespace std::chrono_literals;

class Top : public testing::Test {
 protected:
  ~Top() override { tmux({"kill-server"}); }

  /// The shell around it prints how it ended, and whether the terminal's modes are as they were.
  void start(const Words& flags = {}) const {
    const std::string script =
        R"sh(trap : INT; before=$(stty -g); sh -c 'echo $$ > pid; exec "$@"' sh "$@"; echo "status $?"
      while [ "$(stty -g)" != "$before" ]; do sleep 0.1; done; echo "modes restored"; sleep 600)sh";
    Words command{"new-session",   "-d", "-x", "80",   "-y", "24", "-c",
                  scratch_.path(), "sh", "-c", script, "sh"};
    for (const Words& more :
         {assay_command({"top", "--plugin-path", hostile_plugins(), "--set", "problem_size=4096"}),
          flags}) {
      command.insert(command.end(), more.begin(), more.end());
    }
    ASSERT_EQ(tmux(command).status, 0);
    ASSERT_TRUE(shows("load stopped"));
  }

  Ended tmux(Words arguments) const {
    arguments.insert(arguments.begin(),
                     {"tmux", "-u", "-f", "/dev/null", "-S", scratch_.path("socket")});
    return Program({arguments,
                    "",
                    "",
                    {"XDG_CONFIG_HOME=" + scratch_.path("config"), "TOY_SENSORS=on",
                     "LC_ALL=C.UTF-8", "TMUX="}})
        .wait();
  }

  void press(Words keys) const {
    keys.insert(keys.begin(), "send-keys");
    tmux(keys);
  }

  std::string screen() const { return tmux({"capture-pane", "-p"}).out; }

  testing::AssertionResult shows(const std::string& pattern) const {
    for (int wait = 0; wait < 600; ++wait) {
      if (testing::Value(screen(), testing::ContainsRegex(pattern)))
        return testing::AssertionSuccess();
      std::this_thread::sleep_for(50ms);
    }
    return testing::AssertionFailure() << "no " << pattern << " in\n" << screen();
  }

  void expect_restored(const std::string& status) const {
    EXPECT_TRUE(shows("status " + status));
    EXPECT_TRUE(shows("modes restored"));
    const auto state = [&] {
      return tmux({"display-message", "-p", "#{alternate_on} #{cursor_flag}"}).out;
    };
    for (int wait = 0; wait < 100 && state() != "0 1\n"; ++wait) std::this_thread::sleep_for(50ms);
    EXPECT_EQ(state(), "0 1\n");
  }

  Scratch scratch_;
};

TEST_F(Top, ShowsEveryDeviceRunsALoadByItsKeysAndSavesTheProfile) {
  start({"--max-temperature", "10000"});
  EXPECT_TRUE(shows("toy:1.*cpu:0.*temperature +[0-9]+ C.*q quit"));
  press({"Space"});
  EXPECT_TRUE(shows("load running.*gemm by tuned, [0-9]+ checks.*arithmetic +[0-9.]+ [kMG]FLOP/s"));
  press({"w", "w", "w", "]", "+", "+", "-", "b"});
  EXPECT_TRUE(shows("workload bandwidth +backend [a-z]+ +device 0 +size 8Ki +intensity 60%"));
  press({"s", "C-u", "9", "Enter"});
  EXPECT_TRUE(shows("not saved: a name has"));
  press({"s", "C-u", "nüe", "BSpace", "BSpace", "ew", "Enter", "Space"});
  EXPECT_TRUE(shows("assay top +new +load stopped"));
  EXPECT_THAT(read_file(scratch_.path("config/assay/profiles/new.toml")),
              HasSubstr("load_intensity = 0.6\nworkload = \"bandwidth\"\nproblem_size = 8192"));
  press({"q"});
  expect_restored("0");
}

TEST_F(Top, TakesTurnsOnADeviceWithOtherRuns) {
  Program first({assay_command(run_arguments({})), briefly(sums("chatty", "soak: 1h"))});
  ASSERT_TRUE(eventually([&] { return !first.err_so_far().empty(); }));
  start({"--max-temperature", "10000", "--backend", "cpu"});
  press({"Space"});
  ASSERT_TRUE(shows("load waiting.*waiting for cpu:0: another assay .process " +
                    std::to_string(first.id())));
  kill(first.id(), SIGKILL);
  ASSERT_TRUE(shows("load running.*[0-9]+ checks"));

  Program second({assay_command(run_arguments({})), briefly(sums("honest"))});
  ASSERT_TRUE(eventually([&] { return second.err_so_far().starts_with("waiting for cpu:0"); }));
  press({"Space"});
  EXPECT_EQ(second.wait().status, 0);
}

TEST_F(Top, AsksBeforeItReplacesAProfile) {
  const std::string file = scratch_.write("config/assay/profiles/default.toml", "mine");
  start();
  press({"s", "Enter"});
  EXPECT_TRUE(shows("Enter again replaces it"));
  EXPECT_EQ(read_file(file), "mine");
  press({"Enter"});
  EXPECT_TRUE(shows("saved in"));
  EXPECT_THAT(read_file(file), HasSubstr("name = "));
}

TEST_F(Top, FollowsAResize) {
  start();
  for (const auto& [columns, rows] : {std::pair{120, 40}, {30, 6}, {80, 24}}) {
    tmux({"resize-window", "-x", std::to_string(columns), "-y", std::to_string(rows)});
    const std::string gap = " {" + std::to_string(std::max(columns - 30, 0)) + "}";
    EXPECT_TRUE(shows(columns > 30 ? "^assay top  default" + gap + "load stopped\n"
                                   : "^assay top.{9}load stopped\n"));
    EXPECT_THAT(split(screen(), '\n').at(static_cast<size_t>(rows - 1)), HasSubstr("space load"));
  }
}

TEST_F(Top, StopsTheLoadAtTheLimitOfTemperatureAndThenFails) {
  start({"--max-temperature", "41", "--backend", "cpu"});
  press({"Space"});
  EXPECT_TRUE(shows("load stopped.*cpu:0: failed: .*its temperature"));
  press({"q"});
  expect_restored("1");
}

TEST_F(Top, RestoresTheTerminalAfterCtrlC) {
  start();
  press({"C-c"});
  expect_restored("130");
}

TEST_F(Top, RestoresTheTerminalEvenWhenItIsKilled) {
  start();
  kill(std::stoi(read_file(scratch_.path("pid"))), SIGKILL);
  EXPECT_TRUE(shows("modes restored"));
  EXPECT_EQ(tmux({"display-message", "-p", "#{alternate_on} #{cursor_flag}"}).out, "0 1\n");
}

TEST(TopWithoutATerminal, PointsToLoad) {
  const Ended ended = run_assay({"top"});
  EXPECT_EQ(ended.status, 2);
  EXPECT_THAT(ended.err, HasSubstr("`assay load`"));
}

}  // namespace
}  // namespace assay::test
