// The rules of `fleet links`, on simulated networks.
#include <random>
#include <set>

#include <gmock/gmock.h>

#include "host/fleet/link_report.hpp"
#include "host/fleet/link_schedule.hpp"

namespace assay::host {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

/// A pair's rate in a round: 0 if it fails, and below that if its data is wrong.
using Network = std::function<double(size_t one, size_t other, uint64_t round)>;

LinkRecord measured(size_t nodes, const Network& network, const LinkLimits& limits = {},
                    uint64_t partners = 0, uint64_t most_rounds = 400) {
  LinkRecord record;
  record.partners = partners;
  for (size_t node = 0; node < nodes; ++node)
    record.nodes.push_back(std::to_string(node).insert(0, 1, 'n'));
  for (uint64_t round = 0; round < most_rounds; ++round) {
    std::set<size_t> busy;
    for (const auto& [one, other] : next_link_round(record, limits)) {
      EXPECT_TRUE(busy.insert(one).second && busy.insert(other).second);
      const double gbps = network(one, other, round);
      record.measurements.push_back(
          gbps > 0 ? LinkMeasurement{round, one, other, gbps}
                   : LinkMeasurement{round, one, other, {}, "cause", gbps < 0});
    }
    if (busy.empty()) break;
  }
  EXPECT_LT(record.rounds(), 400U);
  return record;
}

Words link_findings(const LinkRecord& record, const LinkLimits& limits = {}) {
  Words lines;
  for (const LinkFinding& each : judge_links(record, limits).findings)
    lines.push_back(
        join({name_of(each.verdict), name_of(each.suspect), join(each.nodes, ",")}, " "));
  return lines;
}

Network with_node(size_t node, double gbps, uint64_t from_round = 0) {
  return [=](size_t one, size_t other, uint64_t round) {
    return (one == node || other == node) && round >= from_round ? gbps : 10;
  };
}

Network with_links(const std::set<NodePair>& links, double gbps) {
  return [=](size_t one, size_t other, uint64_t) {
    return links.contains({one, other}) ? gbps : 10;
  };
}

TEST(Links, OfASoundFleetAreEachMeasuredOnceAndHalfTheNodesAtATime) {
  for (size_t nodes = 3; nodes <= 13; ++nodes) {
    const LinkRecord record = measured(nodes, with_links({}, 0));
    EXPECT_EQ(record.measurements.size(), nodes * (nodes - 1) / 2);
    EXPECT_EQ(judge_links(record, {}).pairs, record.measurements.size());
    EXPECT_EQ(record.rounds(), nodes - 1 + nodes % 2);
    EXPECT_THAT(link_findings(record), IsEmpty());
  }
}

TEST(Links, ReportWrongDataThatANodeSentBeforeItTurnedSlow) {
  const LinkRecord record = measured(12, [](size_t one, size_t other, uint64_t round) {
    if (one != 2 && other != 2) return 10.0;
    return round == 0 ? -1.0 : round == 1 ? 10.0 : 5.0;
  });
  EXPECT_THAT(link_findings(record),
              testing::ElementsAre(testing::StartsWith("failed unknown"), "slow node n2"));
}

TEST(Links, TellABadNodeFromABadLinkWhereverItLies) {
  for (const size_t nodes : {3, 4, 5, 8}) {
    for (const auto& [gbps, verdict] :
         {std::pair(7.0, "slow"), {0.0, "failed"}, {-1.0, "failed"}}) {
      for (size_t one = 0; one < nodes; ++one) {
        const std::string name = std::to_string(one);
        EXPECT_THAT(link_findings(measured(nodes, with_node(one, gbps))),
                    ElementsAre(join({verdict, " node n", name}, "")))
            << nodes;
        for (size_t other = one + 1; other < nodes; ++other) {
          const LinkRecord record = measured(nodes, with_links({{one, other}}, gbps));
          EXPECT_THAT(
              link_findings(record),
              ElementsAre(join({verdict, " link n", name, ",n", std::to_string(other)}, "")))
              << nodes;
          EXPECT_EQ(judge_links(record, {}).hostlist, "");
        }
      }
    }
  }
}

TEST(Links, NameANodeThatDiesOrSlowsInAnyRoundAndSoonLeaveADeadOneOut) {
  for (uint64_t round = 0; round < 15; ++round) {
    const LinkRecord record = measured(16, with_node(5, 0, round));
    EXPECT_THAT(link_findings(record), ElementsAre("failed node n5")) << round;
    EXPECT_LE(
        std::ranges::count_if(record.measurements, [](const auto& each) { return !each.gbps; }), 5)
        << round;
    EXPECT_GE(judge_links(record, {}).pairs, 15U * 14 / 2);
    EXPECT_THAT(link_findings(measured(16, with_node(5, 2, round))), ElementsAre("slow node n5"))
        << round;
  }
}

TEST(Links, NameSeveralFaultsAtOnce) {
  const auto half = [](size_t one, size_t, uint64_t) { return one < 2 ? 1 : 10; };
  EXPECT_THAT(link_findings(measured(4, half)), ElementsAre("slow node n0", "slow node n1"));
  EXPECT_THAT(link_findings(measured(9, with_links({{0, 1}, {0, 2}, {0, 3}}, 1))),
              ElementsAre("slow link n0,n1", "slow link n0,n2", "slow link n0,n3"));
  const auto slow_and_dead = [](size_t one, size_t other, uint64_t) {
    return other == 3 ? 0 : one == 1 || other == 1 ? 1 : 10;
  };
  EXPECT_THAT(link_findings(measured(4, slow_and_dead)),
              ElementsAre("failed node n3", "slow node n1"));
  const auto all = [](size_t one, size_t other, uint64_t round) {
    return std::min({with_node(2, 0)(one, other, round), with_node(7, 5)(one, other, round),
                     with_links({{3, 9}}, 1)(one, other, round)});
  };
  const LinkVerdicts verdicts = judge_links(measured(12, all), {});
  EXPECT_THAT(link_findings(measured(12, all)),
              ElementsAre("failed node n2", "slow node n7", "slow link n3,n9"));
  EXPECT_EQ(verdicts.hostlist, "n[2,7]");
  EXPECT_THAT(verdicts.findings.at(1).reason,
              HasSubstr("5.00 GB/s, 50.0% below the usual 10.0 GB/s"));
}

TEST(Links, BlameASwitchForNodesThatAreFastOnlyAmongThemselves) {
  const auto rack = [](size_t one, size_t other, uint64_t) {
    return (one < 4) == (other < 4) ? 10 : 3;
  };
  const LinkRecord record = measured(20, rack);
  EXPECT_THAT(link_findings(record), ElementsAre("slow group n0,n1,n2,n3"));
  EXPECT_EQ(record.rounds(), 19U);
  EXPECT_THAT(judge_links(measured(8, rack), {}).notes,
              testing::Contains(HasSubstr("Far above the usual rate: 12 pairs")));
}

TEST(Links, BlameNothingOnNoiseAndStillFindALinkAtHalfTheRate) {
  std::mt19937 chance(1);
  std::normal_distribution<double> normal;
  for (int turn = 0; turn < 40; ++turn) {
    const bool has_fault = turn % 2 == 1;
    // Every measurement varies by 5%, and other traffic halves one in fifty.
    const auto noisy = [&](size_t one, size_t other, uint64_t) {
      return (has_fault && one == 2 && other == 6 ? 5 : 10) * (1 + 0.05 * normal(chance)) *
             (chance() % 50 == 0 ? 0.5 : 1);
    };
    EXPECT_EQ(link_findings(measured(12, noisy)), has_fault ? Words{"slow link n2,n6"} : Words{})
        << turn;
  }
}

TEST(Links, DoNotBlameANodeOfASmallFleetThatWasSlowOnceWithEachPartner) {
  for (const size_t nodes : {3, 4, 5}) {
    for (size_t node = 0; node < nodes; ++node) {
      std::set<NodePair> met;
      const auto at_first = [&](size_t one, size_t other, uint64_t) {
        return met.emplace(one, other).second && (one == node || other == node) ? 6 : 10;
      };
      EXPECT_THAT(link_findings(measured(nodes, at_first)), IsEmpty()) << node << " of " << nodes;
    }
  }
}

TEST(Links, SaySoWhereTheyCannotTell) {
  const LinkLimits floor{.min_gbps = 20};
  const Network sound = with_links({}, 0);
  EXPECT_THAT(link_findings(measured(2, sound)), ElementsAre("unsure unknown "));
  EXPECT_THAT(link_findings(measured(2, sound), {.min_gbps = 5}), IsEmpty());
  EXPECT_THAT(link_findings(measured(2, sound, floor), floor), ElementsAre("slow unknown n0,n1"));
  EXPECT_THAT(link_findings(measured(2, with_node(0, 0))), ElementsAre("failed unknown n0,n1"));
  EXPECT_THAT(link_findings(measured(4, sound, floor), floor),
              ElementsAre("slow unknown n0,n1,n2,n3"));
  EXPECT_THAT(link_findings(measured(6, with_links({{0, 5}}, 1), {}, 0, 2)),
              ElementsAre("unsure unknown n0,n5", "unsure unknown "));

  const auto once = [](double gbps) {
    return link_findings(measured(
        6, [=](size_t one, size_t, uint64_t round) { return one + round == 0 ? gbps : 10; }));
  };
  EXPECT_THAT(once(1), IsEmpty());
  EXPECT_THAT(once(0), ElementsAre("unsure unknown n0,n5"));
  EXPECT_THAT(once(-1), ElementsAre("failed unknown n0,n5"));

  const LinkRecord broken = measured(64, [](size_t, size_t, uint64_t) { return 0; });
  EXPECT_EQ(broken.rounds(), 3U);
  EXPECT_THAT(link_findings(broken), ElementsAre(HasSubstr("failed unknown n0,n1,")));
}

TEST(Links, ToAFewPartnersEachStillFindABadNode) {
  for (const size_t nodes : {20, 21}) {
    for (const uint64_t partners : {1, 3}) {
      EXPECT_THAT(link_findings(measured(nodes, with_links({}, 0), {}, partners)), IsEmpty());
      for (size_t node = 0; node < nodes; ++node) {
        const LinkRecord record = measured(nodes, with_node(node, 3), {}, partners);
        EXPECT_THAT(link_findings(record),
                    ElementsAre(std::to_string(node).insert(0, "slow node n")));
        EXPECT_LT(record.rounds(), 12U);
      }
    }
  }
}

TEST(Links, EndOnANetworkThatFlapsAtRandom) {
  std::mt19937 chance(1);
  for (int turn = 0; turn < 30; ++turn) {
    const auto flapping = [&](size_t, size_t, uint64_t) {
      return std::array{-1, 0, 0, 2, 10, 10}.at(chance() % 6);
    };
    EXPECT_THAT(link_findings(measured(5 + turn % 4, flapping)), testing::Not(IsEmpty()));
  }
}

TEST(Links, TakeARateOnlyInBytes) {
  EXPECT_EQ(parse_gbps("12.5GB/s"), 12.5);
  EXPECT_EQ(parse_gbps("500MB/s"), 0.5);
  for (const char* text : {"100", "100Gb/s", "100Gbps", "0B/s", "B/s"})
    EXPECT_THROW(parse_gbps(text), Invalid) << text;
}

}  // namespace
}  // namespace assay::host
