#include "host/system/files.hpp"
#include "tests/tune/recordings.hpp"

namespace assay::test {
namespace {

class Winners : public InScratch {
 protected:
  /// Compiles and runs it as C and as C++, which must print the same.
  std::string printed_by(const std::string& statements) const {
    scratch_.write("main.c",
                   "#include <stdio.h>\n#include \"w.h\"\n#include \"w.h\"\nint main(void) {" +
                       statements + "}\n");
    const std::string rest = " -Wall -Wextra -pedantic -Werror main.c && ./a.out";
    const Ended c = shell("cc -std=c99" + rest);
    EXPECT_EQ(c.status, 0) << c.err;
    EXPECT_EQ(shell("c++ -x c++" + rest).out, c.out);
    return c.out;
  }
  std::string printed_by_python(const std::string& statements) const {
    scratch_.write("main.py", "from w import pick\n" + statements);
    const Ended ended = shell("python3 main.py");
    EXPECT_EQ(ended.status, 0) << ended.err;
    return ended.out;
  }
  void write_tables(Words command) const {
    command.insert(command.end(), {"--format", "c_header:w.h", "--format", "python:w.py"});
    const Ended ended = assay(command);
    ASSERT_EQ(ended.status, 0) << ended.err;
  }
};

TEST_F(Winners, ArePickedByTheNearestShapeOfTheSameKind) {
  scratch_.write(
      "s.yaml",
      briefly(ticks("params: [{n: [4, 64]}, {n: 16, in_out: false}], solutions: [shaped, slow]")));
  write_tables({"tune", "s.yaml"});
  EXPECT_EQ(printed_by(R"(printf("%d %d %d %s %d", (int)tick_shaped_pick(15, 1)->tile,
    (int)tick_shaped_pick(17, 1)->tile, (int)tick_shaped_pick(64, 0)->tile,
    tick_slow_pick(4, 1)->winner, tick_shaped_pick(4, 2) == NULL);)"),
            "4 64 16 shaped 1");
  EXPECT_EQ(printed_by_python(R"(
for n, in_out in (15, True), (17, True), (64, False):
    print(pick("tick", "shaped", n=n, in_out=in_out, other=1)["knobs"]["tile"], end=" ")
print(pick("tick", "shaped", n=4, in_out=2)))"),
            "4 64 16 None\n");
}

TEST_F(Winners, AreNotPickedForAKindThatOnlyAnotherSolutionRan) {
  scratch_.write("s.yaml",
                 briefly("backends: toy\ndevices: 0\nbenchmarks:\n"
                         "  - {workload: tick, params: {n: 4}, solutions: shaped}\n"
                         "  - {workload: tick, params: {n: 4, in_out: false}, solutions: slow}\n"));
  write_tables({"tune", "s.yaml"});
  EXPECT_EQ(printed_by(R"(printf("%d %d", (int)tick_shaped_pick(4, 1)->tile,
    tick_shaped_pick(4, 0) == NULL);)"),
            "4 1");
  EXPECT_EQ(printed_by_python(R"(print(pick("tick", "shaped", n=4, in_out=False)))"), "None\n");
}

TEST_F(Winners, AvoidTheNamesThatCompilersReserve) {
  scratch_.write("c.json", R"({"tune_params_keys": ["__LINE__", "noexcept"],
    "cache": {"k": {"__LINE__": 2, "noexcept": 3, "time": 1},
              "failed": {"__LINE__": 4, "noexcept": 3, "time": NaN}}})");
  write_tables({"tune", "--replay", "c.json"});
  EXPECT_EQ(printed_by(R"(const c_recorded_row* row = c_recorded_pick();
    printf("%d %d", (int)row->n__LINE__, (int)row->noexcept_);)"),
            "2 3");
}

TEST_F(Winners, OfASearchAcrossProblemsAreItsOneSetting) {
  scratch_.write("s.yaml", briefly(ticks("params: {n: [4, 16, 64]}, solutions: shaped")));
  write_tables({"tune", "s.yaml", "--across", "problems"});
  EXPECT_EQ(printed_by(R"(printf("%d", (int)tick_shaped_pick(64)->tile);)"), "16");
}

TEST_F(Winners, KeepUsersTextAsText) {
  const std::string text = "\"*/\\ ?\?/ \n{é}";
  save("c.json",
       Value::Map{
           {"kernel_name", "1 */ x"},
           {"tune_params_keys", Value::List{"int", "a-b", "a_b"}},
           {"cache",
            Value::Map{
                {"k", Value::Map{{"int", text}, {"a-b", 0.5}, {"a_b", true}, {"time", 1}}}}}});
  write_tables({"tune", "--replay", "c.json"});
  EXPECT_EQ(printed_by(R"(const n1____x_recorded_row* row = n1____x_recorded_pick();
    printf("%s %g %d", row->int_, row->a_b, (int)row->a_b_);)"),
            text + " 0.5 1");
  EXPECT_EQ(printed_by_python(R"(print(*pick("1 */ x", "recorded")["knobs"].values(), end=""))"),
            text + " 0.5 True");
}

using T4 = InScratch;

TEST_F(T4, HasEachCandidateWithWhatTellsItApartAndTimesInMilliseconds) {
  scratch_.write(
      "s.yaml",
      briefly(ticks("params: {n: [4, 8]}, solutions: {name: fast, knobs: {delay: [3, 2]}}")));
  ASSERT_EQ(assay({"tune", "s.yaml", "--format", "t4:t4.json"}).status, 0);
  const Value file = host::from_json(read_file(scratch_.path("t4.json")));
  EXPECT_THAT(each_of(file["results"], "invalidity"),
              ElementsAre("correct", "constraints", "correct", "constraints"));
  const Value& timed = file["results"].list().at(2);
  EXPECT_EQ(host::to_json(timed["configuration"]), R"({"delay":3,"n":8,"flops":8})");
  EXPECT_EQ(timed["measurements"].list().at(0)["value"], 0.003);
  EXPECT_THAT(timed["times"]["runtimes"].list(), testing::Each(Value(0.003)));
  EXPECT_THAT(assay({"tune", "--replay", "t4.json"}).err, HasSubstr("several problems"));
}

}  // namespace
}  // namespace assay::test
