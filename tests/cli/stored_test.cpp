// What each release stored, in tests/stored, opens whole. Never edit those files: add a folder.
#include "host/results/serial.hpp"
#include "host/system/files.hpp"
#include "tests/cli/suites.hpp"

namespace assay::test {
namespace {

/// Later versions may add keys, and find other words for a fleet's findings.
void expect_all_of(const Value& stored, const Value& now, const std::string& where) {
  if (where.ends_with(".reason") || where == "fleet.notes") {
    EXPECT_EQ(now.type(), stored.type()) << where;
  } else if (stored.type() == ASSAY_VALUE_MAP && now.type() == ASSAY_VALUE_MAP) {
    for (const auto& [key, member] : stored.map())
      expect_all_of(member, now[key], join({where, key}, "."));
  } else if (stored.type() == ASSAY_VALUE_LIST && now.type() == ASSAY_VALUE_LIST) {
    ASSERT_EQ(now.list().size(), stored.list().size()) << where;
    for (size_t index = 0; index < stored.list().size(); ++index)
      expect_all_of(stored.list()[index], now.list()[index],
                    join({where, std::to_string(index)}, "."));
  } else if (stored.type() == ASSAY_VALUE_REAL && now.is_number()) {
    // Another processor or libm may round the last digits otherwise.
    EXPECT_NEAR(now.real(), stored.real(), 1e-12 * std::abs(stored.real())) << where;
  } else {
    EXPECT_EQ(now, stored) << where;
  }
}

class Stored : public testing::TestWithParam<std::string> {
 protected:
  static std::string path(const std::string& name) { return GetParam() + "/" + name; }
  static Value document(const std::string& name) { return host::from_json(read_file(path(name))); }
};

TEST_P(Stored, JournalsAndResultsGiveAllThatTheyGave) {
  for (const std::string run : {"fleet/node01", "tuned"}) {
    const Value results = document(run + "/results.json");
    ASSERT_GT(results["results"].list().size(), 2);
    for (const char* file : {"/journal.jsonl", "/results.json"})
      expect_all_of(results, run_assay({"report", path(run + file), "--format", "json"}).json(),
                    run + file);
  }
}

TEST_P(Stored, NoReportShowsAShareAboveOne) {
  size_t shares = 0;
  for (const char* run : {"fleet/node01", "tuned"}) {
    for (const std::string& line :
         split(run_assay({"report", path(run), "--format", "prometheus"}).out, '\n')) {
      if (!line.starts_with("assay_efficiency_ratio")) continue;
      EXPECT_LE(std::stod(line.substr(line.rfind(' '))), 1) << line;
      ++shares;
    }
  }
  EXPECT_GT(shares, 0U);
}

TEST_P(Stored, AFleetKeepsItsVerdictsAndMissesTheNodeThatOnlyItsRosterHas) {
  const Value fleet = run_assay({"fleet", "report", path("fleet"), "--format", "json"}).json();
  expect_all_of(document("fleet.json"), fleet, "fleet");
  EXPECT_EQ(fleet["nodes"].list().at(1)["verdict"], "missing");
}

TEST_P(Stored, ATuningRecordSetsTheKnobs) {
  const Ended ended = run_suite(ticks("solutions: {name: fast, knobs: {delay: [1024, 3]}}"),
                                {"--tuned", path("tuned/tuned.json"), "--format", "json"});
  EXPECT_EQ(ended.json()["results"].list().size(), 1);
  EXPECT_EQ(ended.result("fast")["knobs"]["delay"], 3);
}

TEST_P(Stored, ASearchThatWasCutShortIsResumed) {
  const Scratch scratch;
  Words lines = split(read_file(path("tuned/journal.jsonl")), '\n');
  Value first = host::from_json(lines.at(0));
  Value run = first["run"];
  const auto tune = [&](const char* folder) {
    return run_assay({"tune", "-", "--plugin-path", hostile_plugins(), "--out",
                      scratch.path(folder), "--resume", "--format", "json"},
                     host::to_json(run["resolved_suite"]));
  };
  // Only the installation that saved a run may resume it.
  const Value here = tune("here").json()["run"];
  for (const char* key : {"version", "machine", "devices", "plugins"}) run.set(key, here[key]);
  first.set("run", run);
  const std::string kept = host::to_json(first) + "\n" + lines.at(1) + "\n";
  scratch.write("old/journal.jsonl", kept);

  const Ended ended = tune("old");
  ASSERT_EQ(ended.status, 0) << ended.err;
  EXPECT_EQ(ended.json()["run"]["resumed"].list().size(), 1U);
  EXPECT_TRUE(read_file(scratch.path("old/journal.jsonl")).starts_with(kept));
  EXPECT_EQ(each_of(ended.json()["run"]["tuning"]["problems"], "winner"),
            each_of(document("tuned/results.json")["run"]["tuning"]["problems"], "winner"));
}

TEST_P(Stored, AProfileKeepsEveryLine) {
  const Scratch scratch;
  const std::string text = read_file(path("night.toml"));
  scratch.write("assay/profiles/night.toml", text);
  const Ended shown = Program({assay_command({"profile", "show", "night"}),
                               "",
                               "",
                               {"XDG_CONFIG_HOME=" + scratch.path()}})
                          .wait();
  EXPECT_THAT(split(shown.out, '\n'), testing::IsSupersetOf(split(text, '\n')));
}

INSTANTIATE_TEST_SUITE_P(ByEachRelease, Stored,
                         testing::ValuesIn(files_in(SOURCE_FOLDER "/tests/stored", "")));

}  // namespace
}  // namespace assay::test
