#include <random>

#include <gmock/gmock.h>

#include "host/fleet/baseline_losses.hpp"
#include "host/fleet/error_counts.hpp"
#include "host/fleet/hostlist.hpp"
#include "host/fleet/piped_process.hpp"
#include "host/fleet/retests.hpp"
#include "host/fleet/verdicts.hpp"
#include "host/results/serial.hpp"
#include "host/run/parallel_batches.hpp"
#include "host/system/record.hpp"
#include "tests/support/printing.hpp"

namespace assay::host {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST(Hostlist, IsExpandedAndWrittenAsSlurmDoes) {
  EXPECT_THAT(expand_hostlist("n[08-10,3],login, r[1-2]g[0-1],n3"),
              ElementsAre("n08", "n09", "n10", "n3", "login", "r1g0", "r1g1", "r2g0", "r2g1"));
  EXPECT_EQ(compress_hostlist({"n10", "n9", "login", "n11", "n007", "g1", "no host", "n008"}),
            "g1,login,n[007-008,9-11]");
  for (const char* text : {"", ",", "n[", "n[]", "n[3-1]", "n[1-]", "n[1-2-3]", "n[a]", "n]",
                           "../up", "-x", "a;b", "n[0-999999999]", "a[0-999]b[0-999]"})
    EXPECT_THROW(expand_hostlist(text), Invalid) << text;
}

TEST(Hostlist, OfAnyNamesGivesThemBack) {
  std::mt19937 chance(1);
  for (int turn = 0; turn < 300; ++turn) {
    Words names;
    for (int count = 0; count < 30; ++count)
      add_once(names, Words{"n", "n0", "n00", "r1-g", ""}.at(chance() % 5) +
                          std::to_string(chance() % 14));
    EXPECT_THAT(expand_hostlist(compress_hostlist(names)),
                testing::UnorderedElementsAreArray(names));
  }
}

TEST(ShellText, ComesBackFromAShellAsItWas) {
  const Words words{"plain",  "",   "it's", "'",  "a b", "$(true)",
                    "`true`", "\\", "*",    "\"", "~",   "#"};
  EXPECT_THAT(capture_output({"sh", "-c", "printf '%s\\n' " + shell_text(words)}).lines,
              testing::ElementsAreArray(words));
}

TEST(ParallelBatches, HaveOneCaseOfEachPieceOfHardwareAndAPeerCaseAlone) {
  const Value first = Value::Map{{"kind", "gpu"}, {"pci", "a"}};
  const Value second = Value::Map{{"kind", "gpu"}, {"pci", "b"}};
  std::vector<PlannedCase> cases;
  for (const std::string id : {"x0", "x0", "x1", "y0", "y1", "x1 peer", "x0"}) {
    PlannedCase& each = cases.emplace_back();
    each.about.id = id;
    each.about.backend = id.substr(0, 1);
    each.about.device = id[1] - '0';
    each.facts = id[1] == '0' ? &first : &second;
    if (id.size() > 2) each.peer = &first;
  }
  std::vector<const PlannedCase*> all;
  all.reserve(cases.size());
  for (const PlannedCase& each : cases) all.push_back(&each);
  std::vector<Words> batches;
  for (const ParallelBatch& batch : parallel_batches_of(all, Pace::parallel)) {
    batches.emplace_back();
    for (const PlannedCase* each : batch) batches.back().push_back(each->about.id);
  }
  EXPECT_THAT(batches, ElementsAre(Words{"x0", "x1"}, Words{"x0", "y1"}, Words{"y0"},
                                   Words{"x1 peer"}, Words{"x0"}));
  EXPECT_EQ(parallel_batches_of(all, Pace::in_turn).size(), cases.size());
}

/// A node's run, to be spoilt.
struct Sketch {
  Value::List devices;
  std::vector<Outcome> outcomes;
  Value run = Value::Map{{"suite", "s"}, {"complete", true}};

  Sketch(const std::string& node, uint64_t count, int cases, const char* model = "H100") {
    for (uint64_t index = 0; index < count; ++index) {
      const std::string id = "g:" + std::to_string(index);
      devices.emplace_back(Value::Map{{"id", id},
                                      {"backend", "g"},
                                      {"index", index},
                                      {"name", model},
                                      {"uuid", node + id},
                                      {"driver", "580.9"},
                                      {"memory_bytes", 1000},
                                      {"pcie_width", 16}});
      for (int each = 0; each < cases; ++each) {
        const std::string problem = "w" + std::to_string(each) + "/";
        outcomes.push_back(
            {problem + id + "/s", id, Status::ok, "", {problem + "g:*/s", "gflops"}, 100});
      }
    }
  }

  RunHeader header() const {
    Value whole = run;
    whole.set("devices", devices);
    return from_value<RunHeader>(whole);
  }
};

using Spoiler = std::function<void(int node, Sketch&)>;

FleetDigest fleet_digest_of(int nodes, uint64_t devices, int cases, const Spoiler& spoil) {
  FleetDigest fleet_digest;
  for (int node = 0; node < nodes; ++node) {
    const std::string name = "n" + std::to_string(node);
    Sketch sketch(name, devices, cases);
    spoil(node, sketch);
    const RunHeader run = sketch.header();
    fleet_digest.add(name, {run, sketch.outcomes, configuration_of(run)});
  }
  return fleet_digest;
}

Words findings_of(const Fleet& fleet) {
  Words lines;
  for (const FleetNode& node : fleet.nodes) {
    for (const FleetFinding& finding : node.findings)
      lines.push_back(node.name + " " + name_of(finding.verdict) + ": " + finding.reason);
  }
  return lines;
}

Words findings_with(const Spoiler& spoil, int nodes = 6) {
  return findings_of(judge_fleet(fleet_digest_of(nodes, 2, 1, spoil), 0.1));
}

TEST(Fleet, Of1000NodesNamesEveryDeviceAtFourFifthsAndAtMostOneHealthyNode) {
  std::mt19937 chance(1);
  std::normal_distribution<double> normal;
  constexpr int cases = 50;
  const Fleet fleet = judge_fleet(
      fleet_digest_of(1000, 8, cases,
                      [&](int node, Sketch& sketch) {
                        double of_device = 1;
                        for (size_t each = 0; each < sketch.outcomes.size(); ++each) {
                          if (each % cases == 0)
                            of_device = (1 + 0.015 * normal(chance)) *
                                        (node % 50 == 7 && each == 3 * size_t{cases} ? 0.8 : 1);
                          sketch.outcomes[each].rate *= of_device * (1 + 0.01 * normal(chance));
                        }
                      }),
      0.1);
  int false_alarms = 0;
  for (size_t node = 0; node < fleet.nodes.size(); ++node) {
    const auto& findings = fleet.nodes[node].findings;
    if (node % 50 == 7) {
      EXPECT_EQ(
          std::ranges::count(findings, std::optional<std::string>("g:3"), &FleetFinding::device),
          cases);
    } else if (!findings.empty()) {
      ++false_alarms;
    }
  }
  EXPECT_LE(false_alarms, 1);
  EXPECT_NEAR(fleet.groups.at(0).columns.at(0).spread.value_or(0), 0.018, 0.002);
}

TEST(Fleet, SeesSlowDevicesEvenWhereTheyAreMany) {
  const auto spoil = [](int node, Sketch& sketch) {
    for (Outcome& each : sketch.outcomes) each.rate = (node < 8 ? 80 : 98) + 0.2 * node;
  };
  EXPECT_EQ(judge_fleet(fleet_digest_of(20, 2, 1, spoil), 0.1).hostlist, "n[0-7]");
}

TEST(Fleet, AllowsANoisyCaseMoreAndSaysSo) {
  const Fleet fleet = judge_fleet(fleet_digest_of(21, 1, 1,
                                                  [](int node, Sketch& sketch) {
                                                    sketch.outcomes[0].rate =
                                                        node == 0 ? 40 : 85 + 1.5 * node;
                                                  }),
                                  0.1);
  EXPECT_EQ(fleet.hostlist, "n0");
  EXPECT_THAT(
      fleet.notes,
      ElementsAre(HasSubstr("varies by 11.1%, so only 15.0% below its median counts as slow")));
}

TEST(Fleet, LetsNoSlowDeviceHideBetweenTwoBatches) {
  const auto spoil = [](int node, Sketch& sketch) {
    for (Outcome& each : sketch.outcomes) each.rate = node == 0 ? 75 : 93.5 + (node > 6 ? 6.5 : 0);
  };
  EXPECT_EQ(judge_fleet(fleet_digest_of(11, 2, 1, spoil), 0.1).hostlist, "n0");
}

TEST(Fleet, BlamesTheDeviceThatIsInEverySlowPair) {
  const Fleet fleet = judge_fleet(
      fleet_digest_of(5, 3, 3,
                      [](int node, Sketch& sketch) {
                        for (size_t place = 0; place < sketch.outcomes.size(); ++place) {
                          const size_t peer = place % 3;
                          sketch.outcomes[place].column.peer = peer;
                          if (node == 0 && (peer == 1) != (place / 3 == 1))
                            sketch.outcomes[place].rate = 50;
                        }
                      }),
      0.1);
  EXPECT_EQ(fleet.nodes[0].findings.size(), 4);
  for (const FleetFinding& finding : fleet.nodes[0].findings) EXPECT_EQ(finding.device, "g:1");
}

TEST(Fleet, HoldsACopyAgainstTheSamePairOnOtherNodes) {
  // Devices 0 and 1 are bridged, and so are 2 and 3; but on n1, the first bridge is dead.
  Workloads workloads(1);
  workloads[0].name = "w";
  workloads[0].params = {{.type = ASSAY_FIELD_INTEGER, .name = "peer"},
                         {.type = ASSAY_FIELD_PEER, .name = "to"}};
  const auto judged = [&](int nodes) {
    FleetDigest fleet_digest;
    for (int node = 0; node < nodes; ++node) {
      const Sketch sketch("n" + std::to_string(node), 4, 0);
      RunResults results{sketch.header(), {}};
      for (uint64_t pair = 0; pair < 16; ++pair) {
        const uint64_t from = pair / 4;
        const uint64_t to = pair % 4;
        if (from == to) continue;
        Result& copy = results.contests.emplace_back().emplace_back();
        copy.about.backend = "g";
        copy.about.device = from;
        copy.about.workload = "w";
        copy.about.params = Value::Map{{"peer", from}, {"to", to}};
        copy.about.id = "w[to=" + std::to_string(to) + "]/" + copy.about.device_id() + "/s";
        const bool is_bridged = from / 2 == to / 2 && (node != 1 || from > 1);
        copy.time.emplace().median = is_bridged ? 100 : 1000;
      }
      fleet_digest.add("n" + std::to_string(node), digest(results, workloads));
    }
    return judge_fleet(std::move(fleet_digest), 0.1);
  };
  const Fleet fleet = judged(4);
  EXPECT_EQ(fleet.hostlist, "n1");
  EXPECT_THAT(fleet.nodes[1].findings,
              ElementsAre(testing::Field(&FleetFinding::id, "w[to=1]/g:0/s"),
                          testing::Field(&FleetFinding::id, "w[to=0]/g:1/s")));
  EXPECT_THAT(fleet.notes, ElementsAre());
  EXPECT_THAT(judged(1).notes, ElementsAre(HasSubstr("Too few nodes have each pair")));
}

TEST(Fleet, CountsMemoriesThatAreAlmostEqualAsOne) {
  const auto spoil = [](int node, Sketch& sketch) {
    sketch.devices[0].set("memory_bytes", node < 2 ? 50'000 : 100'000 + node);
  };
  EXPECT_EQ(judge_fleet(fleet_digest_of(8, 1, 1, spoil), 0.1).hostlist, "n[0-1]");
}

TEST(Fleet, NamesACardThatCountsNoErrorsAndThoseThatSkippedWhatFewRan) {
  EXPECT_THAT(findings_with([](int node, Sketch& sketch) {
                for (Outcome& each : sketch.outcomes) each.counts_errors = true;
                if (node == 3) sketch.outcomes[0].counts_errors = false;
              }),
              ElementsAre("n3 differs: its ecc is false, and 11 of 12 like devices have true"));
  const auto spoil = [](int node, Sketch& sketch) {
    if (node > 0)
      sketch.outcomes[1] = {"w1/g:0/s", "g:0", Status::skipped, "no room", {"w1/g:*/s", ""}};
  };
  EXPECT_EQ(judge_fleet(fleet_digest_of(4, 1, 2, spoil), 0.1).hostlist, "n[1-3]");
}

TEST(Fleet, RefusesABaselineThatCanJudgeNoDevice) {
  const FleetDigest past =
      fleet_digest_of(3, 1, 1, [](int, Sketch& sketch) { sketch.devices[0].set("uuid", "other"); });
  EXPECT_THROW(judge_fleet(fleet_digest_of(3, 1, 1, [](int, Sketch&) {}), 0.1, &past), InputError);
}

TEST(Fleet, JudgesEachModelAgainstItsOwnAndNamesOneThatStandsAlone) {
  const auto older_from = [](int first) {
    return [first](int node, Sketch& sketch) {
      if (node < first) return;
      sketch = Sketch("old", 2, 1, "A100");
      for (Outcome& each : sketch.outcomes) each.rate = 40;
    };
  };
  EXPECT_THAT(findings_with(older_from(4)), ElementsAre());
  EXPECT_THAT(findings_with(older_from(5)),
              ElementsAre("n5 differs: it has A100 (g), where most nodes have H100 (g)"));
}

TEST(Fleet, NamesWhatDiffersWithTheEvidence) {
  EXPECT_THAT(
      findings_with([](int node, Sketch& sketch) {
        if (node == 0) sketch = Sketch("n0", 1, 1);
        if (node == 1) sketch.devices[1].set("pcie_width", 8);
        if (node == 2) sketch.devices[0].set("driver", "580.105");
        if (node == 3) sketch.devices[0].set("memory_bytes", 998);
        if (node == 4)
          sketch.outcomes[1] = {"w0/g:1/s", "g:1", Status::skipped, "no room", {"w0/g:*/s", ""}};
      }),
      ElementsAre("n0 differs: it has 1 of H100 (g), and 5 of 6 nodes have 2",
                  "n1 differs: its pcie_width is 8, and 10 of 11 like devices have 16",
                  "n2 differs: its driver is 580.105, and 10 of 11 like devices have 580.9",
                  "n4 differs: it has no time for this case, which 4 of 5 nodes have: no room"));
}

TEST(Fleet, OfTwoTakesTheNewerDriverForTheRightOne) {
  const auto spoil = [](int node, Sketch& sketch) {
    sketch.devices[0].set("driver", node == 0 ? "580.105" : "580.9");
  };
  EXPECT_EQ(judge_fleet(fleet_digest_of(2, 1, 1, spoil), 0.1).hostlist, "n1");
}

TEST(Fleet, PassesOnEachRunsOwnFaultsAndMisses) {
  const Fleet fleet = judge_fleet(
      fleet_digest_of(
          6, 1, 1,
          [](int node, Sketch& sketch) {
            Outcome& outcome = sketch.outcomes[0];
            const std::array statuses{Status::wrong, Status::missed, Status::skipped};
            if (node < 3) {
              outcome = {outcome.id, outcome.device, statuses.at(static_cast<size_t>(node)),
                         "why",      outcome.column, node == 1 ? 50.0 : 0.0};
            }
            if (node == 3)
              sketch.run.set("unmet",
                             Value::List{Value::Map{{"key", "count"}, {"reason", "too few"}}});
          }),
      0.1);
  EXPECT_THAT(
      findings_of(fleet),
      ElementsAre("n0 failed: wrong: why",
                  "n1 slow: why; it is 50.0% below the median of 4 like devices, 100 GFLOP/s",
                  "n2 failed: nothing was measured: why", HasSubstr("n2 differs"),
                  "n3 failed: too few"));
  EXPECT_EQ(fleet.nodes[1].findings[0].median, 100.0);
}

TEST(Fleet, SaysWhatNoDeviceRan) {
  const Fleet fleet = judge_fleet(fleet_digest_of(3, 1, 2,
                                                  [](int, Sketch& sketch) {
                                                    sketch.outcomes[1].status = Status::skipped;
                                                    sketch.outcomes[1].message = "no room";
                                                  }),
                                  0.1);
  EXPECT_THAT(fleet.notes, ElementsAre("No device ran w1/g:*/s: no room."));
}

TEST(Fleet, ThatSlowsTogetherIsSeenByEachCardsOwnPastWhereverItSitsNow) {
  const FleetDigest past = fleet_digest_of(
      3, 1, 1, [](int node, Sketch& sketch) { sketch.outcomes[0].rate = node == 0 ? 105 : 120; });
  const Fleet fleet =
      judge_fleet(fleet_digest_of(4, 1, 1,
                                  [](int node, Sketch& sketch) {
                                    if (node < 2)
                                      sketch.devices[0].set("uuid", node == 0 ? "n1g:0" : "n0g:0");
                                  }),
                  0.1, &past);
  EXPECT_EQ(fleet.hostlist, "n[0,2]");
  EXPECT_EQ(findings_of(fleet).at(0),
            "n0 slow: it runs at 100 GFLOP/s, 16.7% below its own earlier 120 GFLOP/s");
  EXPECT_THAT(fleet.notes, ElementsAre(HasSubstr("no case of 1 device"),
                                       "Rate since the baseline: -16.7% in w0/g:*/s on H100 (g), "
                                       "the median of 3 devices, from -16.7% (n0 g:0) to -4.8%."));
}

TEST(Fleet, ShowsAChangeThatIsWithinTheTolerance) {
  const FleetDigest past = fleet_digest_of(3, 1, 2, [](int, Sketch&) {});
  const auto slower = [](int, Sketch& sketch) { sketch.outcomes[1].rate = 93; };
  const Fleet fleet = judge_fleet(fleet_digest_of(3, 1, 2, slower), 0.1, &past);
  EXPECT_TRUE(fleet.has_passed());
  EXPECT_THAT(fleet.notes, ElementsAre(HasSubstr("-7.0% in w1/"), HasSubstr("+0.0% in w0/")));
  const Value change = to_value(fleet)["groups"].list().at(0)["cases"].list().at(1)["change"];
  for (const char* key : {"median", "min", "max"}) EXPECT_NEAR(change[key].real(), -0.07, 1e-9);
  EXPECT_EQ(change["devices"], 3);
  const Value own = node_document(fleet, fleet.nodes[2])["devices"].list().at(0)["changes"];
  EXPECT_THAT(from_value<std::vector<double>>(own),
              ElementsAre(0, testing::DoubleNear(-0.07, 1e-9)));
}

TEST(Fleet, NamesALinkThatCorrectsFarMoreErrorsThanItsLikesAndBadMemoryInUse) {
  const auto count = [](int node, Sketch& sketch) {
    const int replays = node == 1 ? 60 : node == 2 ? 3 : 0;
    for (Outcome& outcome : sketch.outcomes) {
      outcome.errors = error_readings_in(
          Value::Map{{"pcie_replays", replays},
                     {"nvlink_corrected", 500 + node},
                     {"fan_turns", 1000 * node * node},
                     {"retirements_failed", Value::Map{{"max", node == 4 ? 1 : 0}}},
                     {"units", from_json(R"({"pcie_replays": "errors", "nvlink_corrected": "errors",
                                  "fan_turns": "", "retirements_failed": "errors"})")}});
    }
  };
  const Fleet fleet = judge_fleet(fleet_digest_of(6, 1, 2, count), 0.1);
  EXPECT_THAT(
      findings_of(fleet),
      ElementsAre(
          HasSubstr("n1 differs: its pcie_replays rose by 120, and that of like devices by 0"),
          HasSubstr("n4 failed: its retirements_failed is 1")));
  EXPECT_THAT(fleet.notes,
              ElementsAre("nvlink_corrected rose on 6 devices, by at most 1010 (n5 g:0).",
                          "pcie_replays rose on 1 device, by at most 6 (n2 g:0)."));
}

TEST(Fleet, AcceptsALoneModelThatTheSuiteRequiresByANameOfItsOwn) {
  const auto requiring = [](const std::string& names) {
    return findings_with([&](int node, Sketch& sketch) {
      if (node == 5) sketch = Sketch("old", 2, 1, "A100");
      sketch.run.set("resolved_suite", from_json(R"({"require": {"g": {"name": )" + names + "}}}"));
    });
  };
  EXPECT_THAT(requiring(R"(["H100", "a1*"])"), ElementsAre());
  EXPECT_THAT(requiring(R"(["*100"])"), ElementsAre(HasSubstr("n5 differs")));
}

TEST(Fleet, TakesTheNewestRunOfAMachineButNotOfItsNamesakes) {
  const auto superseded = [](const char* older, const char* newer, const char* new_cards,
                             bool are_in_roster = false) {
    const auto origin = [&](const char* label, const char* cards, std::time_t started) {
      RunDigest run{Sketch(cards, 1, 1).header(), {}, {.started = started}};
      run.run.machine.name = "n3.lab";
      return RunOrigin(label, run, are_in_roster);
    };
    Words labels;
    for (const auto& each :
         superseded_runs({origin(newer, new_cards, 20), origin(older, "same", 10)}))
      labels.push_back(each.first);
    return labels;
  };
  EXPECT_THAT(superseded("n3", "again", "same"), ElementsAre("n3"));
  EXPECT_THAT(superseded("n3", "n3-mended", "new"), ElementsAre("n3"));
  EXPECT_THAT(superseded("n31", "n32", "same"), ElementsAre());
  EXPECT_THAT(superseded("r1/n3", "r2/n3", "new"), ElementsAre());
  EXPECT_THAT(superseded("n3", "n3.2", "same", true), ElementsAre());
}

TEST(Fleet, WhoseNodesShareUuidsSaysSoAndMatchesItsBaselineByNodeAndIndex) {
  const auto cloned = [](int node, Sketch& sketch) {
    sketch.devices[0].set("uuid", "same");
    sketch.outcomes[0].rate = node == 4 ? 120 : 100;
  };
  const FleetDigest past = fleet_digest_of(5, 1, 1, cloned);
  const Fleet itself = judge_fleet(past, 0.1, &past);
  EXPECT_THAT(findings_of(itself), ElementsAre());
  EXPECT_THAT(itself.notes, testing::Contains(HasSubstr("n[0-4] share 1 UUID (g same)")));
  EXPECT_TRUE(judge_fleet(fleet_digest_of(1, 1, 1, cloned), 0.1, &past).has_passed());

  FleetDigest replaced = fleet_digest_of(4, 1, 1, cloned);
  Sketch other("other", 1, 1);
  cloned(0, other);
  replaced.add("other", {other.header(), other.outcomes});
  EXPECT_THAT(vanished_hosts(replaced, past), ElementsAre("n4"));
}

/// The findings where n1's `run` has `odd` in place of `usual`.
Words findings_where(const std::string& usual, const std::string& odd) {
  return findings_with([&](int node, Sketch& sketch) {
    std::string text = R"({"suite": "s", "complete": true, "version": "1.2",
      "started": "2026-03-02T22:00:00Z", "plugins": [{"name": "p", "version": "3", "hash": "aa"}],
      "sources": [{"file": "/here/k.c", "hash": "bb"}],
      "resolved_suite": {"benchmarks": [{"workload": "w", "params": [{"n": "8"}], "seed": 1,
        "solutions": [{"name": "k", "folder": "/here"}], "verify": true, "measure": {"rounds": 6}}]}})";
    if (node == 1) text.replace(text.find(usual), usual.size(), odd);
    sketch.run = from_json(text);
  });
}

TEST(Fleet, NamesANodeThatRanOtherCodeOrCasesOrAtAnotherTime) {
  const std::vector<std::array<std::string, 3>> changes{
      {"1.2", "1.1", "its version of assay is 1.1, and 5 of 6 like nodes have 1.2"},
      {R"("3", "hash": "aa")", R"("2", "hash": "cc")", "its version of the plugin p is 2"},
      {"aa", "cc", "its build of the plugin p is cc"},
      {"bb", "cc", "its hash of the suite's sources"},
      {R"("8")", R"("9")", "its hash of the suite's cases"},
      {R"("verify": true)", R"("verify": false)", "its setting verify is false"},
      {R"("rounds": 6)", R"("rounds": 1)", "its setting measure"},
      {R"("complete")", R"("parallel": true, "complete")", "its option --parallel is true"},
      {"2026-03-02", "2025-03-02", "its run started 365 days before"},
      {"2026-03-02", "2026-04-02", "its run started 31 days after"}};
  for (const auto& [usual, odd, reason] : changes)
    EXPECT_THAT(findings_where(usual, odd), ElementsAre(HasSubstr("n1 differs: " + reason)));
}

TEST(Fleet, LetsNodesDifferInTheirFoldersTheirSeedsAndByAFewDays) {
  for (const auto& [usual, odd] : {std::pair{"/here/k.c", "/there/k.c"},
                                   {R"("/here")", R"("/there")"},
                                   {R"("seed": 1)", R"("seed": 2)"},
                                   {"2026-03-02", "2026-02-25"}})
    EXPECT_THAT(findings_where(usual, odd), ElementsAre()) << odd;
}

TEST(Fleet, FailsNodesThatCheckedNoAnswerEvenIfAllAreAlike) {
  const auto judged = [](size_t unverified) {
    const auto spoil = [&](int, Sketch& sketch) {
      for (size_t each = 0; each < unverified; ++each) sketch.outcomes[each].is_verified = false;
    };
    return judge_fleet(fleet_digest_of(3, 1, 2, spoil), 0.1);
  };
  EXPECT_THAT(findings_of(judged(2)),
              testing::AllOf(testing::SizeIs(3), testing::Each(HasSubstr("failed: no answer"))));
  EXPECT_TRUE(judged(1).has_passed());
  EXPECT_THAT(judged(1).notes, ElementsAre("Not every answer was checked for w0/g:*/s."));
}

TEST(Fleet, HoldsNodesThatAreTestedAgainToTheBaselinesMedian) {
  const auto slow = [](int node, Sketch& sketch) {
    if (node < 3) sketch.outcomes[0].rate = 80;
  };
  const FleetDigest past = fleet_digest_of(9, 1, 1, slow);
  EXPECT_THAT(findings_of(judge_fleet(fleet_digest_of(1, 1, 1, slow), 0.1, &past)),
              ElementsAre("n0 slow: it runs at 80.0 GFLOP/s, 20.0% below the baseline's median of "
                          "9 like devices, 100 GFLOP/s"));
  EXPECT_EQ(judge_fleet(fleet_digest_of(3, 1, 1, slow), 0.1, &past).hostlist, "n[0-2]");
  for (const double rate : {80, 99}) {
    const auto new_card = [&](int, Sketch& sketch) {
      sketch.devices[0].set("uuid", "new");
      sketch.outcomes[0].rate = rate;
    };
    EXPECT_EQ(judge_fleet(fleet_digest_of(1, 1, 1, new_card), 0.1, &past).has_passed(), rate == 99);
  }
}

TEST(Fleet, MissesTheNodesDevicesAndCasesThatItsBaselineHad) {
  const auto whole = [](int, Sketch&) {};
  const FleetDigest past = fleet_digest_of(3, 2, 2, whole);
  EXPECT_THAT(vanished_hosts(fleet_digest_of(2, 2, 2, whole), past), ElementsAre("n2"));
  FleetDigest renamed = fleet_digest_of(1, 2, 2, whole);
  for (const auto& [name, cards_of] : {std::pair{"n1.lab.example", "new"}, {"rack7", "n2"}}) {
    const Sketch sketch(cards_of, 2, 2);
    renamed.add(name, {sketch.header(), sketch.outcomes});
  }
  EXPECT_THAT(vanished_hosts(renamed, past), ElementsAre());

  EXPECT_THAT(findings_of(judge_fleet(fleet_digest_of(1, 1, 2, whole), 0.1, &past)),
              ElementsAre("n0 differs: it has 1 device of g, and had 2 in the baseline"));
  const auto skips = [](int, Sketch& sketch) {
    sketch.outcomes[1] = {"w1/g:0/s", "g:0", Status::skipped, "no room", {"w1/g:*/s", ""}};
  };
  EXPECT_THAT(findings_of(judge_fleet(fleet_digest_of(1, 2, 2, skips), 0.1, &past)),
              ElementsAre(HasSubstr("had one in the baseline: no room")));
  EXPECT_THAT(findings_of(judge_fleet(fleet_digest_of(1, 2, 1, whole), 0.1, &past)),
              testing::AllOf(testing::SizeIs(2), testing::Each(HasSubstr("it was not run"))));
  EXPECT_TRUE(judge_fleet(fleet_digest_of(3, 2, 1, whole), 0.1, &past).has_passed());
}

}  // namespace
}  // namespace assay::host
