#include "host/plan/plan.hpp"

#include <map>

#include <gmock/gmock.h>

#include "host/suite/suite_reader.hpp"
#include "host/suite/yaml.hpp"
#include "host/system/record.hpp"

namespace assay::host {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

/// A machine with a CPU, two cards, and a backend that has no driver.
class Planning : public testing::Test {
 protected:
  Planning() {
    for (const char* name : {"proc", "card", "dark"})
      registry_.backends.push_back({{name, ""}, {}, {}, {}});
    registry_.backends[1].languages = registry_.backends[2].languages = {"kernel"};
    registry_.workloads.push_back(
        {{"w", ""},
         {{.name = "m", .always_in_id = true, .fallback = "8", .minimum = 1},
          {.name = "k", .always_in_id = true, .fallback = "m"},
          {.type = ASSAY_FIELD_CHOICE,
           .name = "dtype",
           .fallback = "f32",
           .choices = {"f32", "f64"}},
          {.type = ASSAY_FIELD_PEER, .name = "peer", .fallback = "none"}},
         {}});
    registry_.solutions = {{{"tuned", ""}, "w", "proc", "", {}},
                           {{"portable", ""}, "w", "", "kernel", {}}};
    catalogue_.default_backend = "proc";
    catalogue_.backends = {{"proc", "", {"simd"}, {}, {}}, {"absent", "build it", {}, {}, {}}};
    catalogue_.solutions = {{"vendor", "buy it", {}, {"card"}, {"w"}}};
    const Value card = Value::Map{{"kind", "gpu"}, {"cache_bytes", 100}};
    devices_["proc"].devices = {Value::Map{{"kind", "cpu"}, {"threads", 4}}};
    devices_["card"].devices = {card, card};
    devices_["dark"].absence = {Status::skipped, "no driver"};
  }

  /// Each case's id, with why it will not run and what it is compared with; or else the errors.
  Words plan(const std::string& keys, const Selection& selection = {}, bool with_devices = true) {
    Inventory inventory{registry_, catalogue_, {}, [](const WorkloadOffer&, const Value& params) {
                          if (params["k"] == 13) throw Invalid("k is unlucky");
                          return ProblemOutline{Words{}};
                        }};
    if (with_devices) {
      inventory.devices_of = [&](const BackendOffer& backend) -> const DeviceList& {
        return devices_[backend.name];
      };
    }
    Words lines;
    try {
      Diagnostics diagnostics;
      const NodePtr top =
          parse_yaml("benchmarks: [{workload: w, " + keys + "}]", Position::of("s"), diagnostics);
      const Suite suite = read_suite(*top, {}, diagnostics);
      for (const CaseGroup& group : make_plan(suite, selection, inventory, diagnostics)) {
        for (const PlannedCase& each : group) {
          lines.push_back(each.about.id);
          if (each.verdict)
            lines.back() += " " + name_of(each.verdict->status) + ": " + each.verdict->message;
          if (each.about.baseline) lines.back() += " against " + *each.about.baseline;
        }
      }
      diagnostics.require_none();
    } catch (const InputError& error) {
      return error.messages;
    }
    return lines;
  }

  void add_to_catalogue(const std::string& backend) {
    catalogue_.backends.push_back({backend, "", {}, {}, {}});
  }
  void let_dark_reach_the_first_card() {
    devices_["card"].devices[0].set("uuid", "a");
    devices_["dark"] = {{devices_["card"].devices[0]}, {}};
  }

 private:
  Registry registry_;
  Catalogue catalogue_;
  std::map<std::string, DeviceList> devices_;
};

TEST_F(Planning, AMapIsEveryCombinationAndAListJustThose) {
  EXPECT_THAT(plan("params: {m: [1, 2], k: {from: 4, to: 1Ki, times: 64}}"),
              ElementsAre("w[k=4,m=1]/proc:0/tuned", "w[k=256,m=1]/proc:0/tuned",
                          "w[k=4,m=2]/proc:0/tuned", "w[k=256,m=2]/proc:0/tuned"));
  EXPECT_THAT(plan("params: [{m: 1}, {m: 1e1, k: 2 * m + 1}]"),
              ElementsAre("w[k=1,m=1]/proc:0/tuned", "w[k=21,m=10]/proc:0/tuned"));
}

TEST_F(Planning, AnIdShowsSizesAlwaysAndTheRestOnlyOffTheirDefaults) {
  EXPECT_THAT(plan("params: {dtype: [F32, f64]}"),
              ElementsAre("w[k=8,m=8]/proc:0/tuned", "w[dtype=f64,k=8,m=8]/proc:0/tuned"));
}

TEST_F(Planning, ThreadsMultiplyOnlyTheDevicesThatTakeThem) {
  EXPECT_THAT(plan("backends: [SIMD, card], devices: 0, threads: [1, 2]"),
              ElementsAre("w[k=8,m=8]/proc:0/tuned@threads=1", "w[k=8,m=8]/proc:0/tuned@threads=2",
                          "w[k=8,m=8]/card:0/portable"));
}

TEST_F(Planning, TheDefaultThreadsMayStandAmongCounts) {
  EXPECT_THAT(plan("threads: [1, auto]"),
              ElementsAre("w[k=8,m=8]/proc:0/tuned@threads=1", "w[k=8,m=8]/proc:0/tuned"));
}

TEST_F(Planning, AllIsEveryInstalledBackendAndGpuEveryGpu) {
  EXPECT_THAT(plan("backends: [all, proc]"),
              ElementsAre(HasSubstr("proc:0"), HasSubstr("card:0"), HasSubstr("card:1"),
                          "w[k=8,m=8]/dark:-/- skipped: no driver"));
  EXPECT_THAT(plan("backends: gpu"), ElementsAre(HasSubstr("card:0"), HasSubstr("card:1")));
  EXPECT_THAT(plan("backends: gpu, devices: 5, skip_unavailable: false"),
              ElementsAre(HasSubstr("gpu:-/- failed: no such GPU")));
}

TEST_F(Planning, BackendsComeInTheCataloguesOrderAndNotInThatOfTheirFiles) {
  let_dark_reach_the_first_card();
  add_to_catalogue("dark");
  EXPECT_THAT(plan("backends: all, devices: 0"),
              ElementsAre(HasSubstr("proc:0"), HasSubstr("card:0"), HasSubstr("dark:0")));
  add_to_catalogue("card");
  EXPECT_THAT(plan("backends: all, devices: 0"),
              ElementsAre(HasSubstr("proc:0"), HasSubstr("dark:0"), HasSubstr("card:0")));
  EXPECT_THAT(plan("backends: gpu, devices: 0"),
              ElementsAre(HasSubstr("dark:0"), HasSubstr("card:0")));
}

TEST_F(Planning, AskedForEachDeviceOnceItStillKeepsTheBackendsThatAreNamed) {
  let_dark_reach_the_first_card();
  const Selection once{.each_device_once = true};
  EXPECT_THAT(plan("backends: gpu", once), ElementsAre(HasSubstr("card:0"), HasSubstr("card:1")));
  EXPECT_THAT(plan("backends: [card, dark], devices: 0", once),
              ElementsAre(HasSubstr("card:0"), HasSubstr("dark:0")));
}

TEST_F(Planning, WhatIsKnownButUnavailableIsSkippedWithTheReason) {
  EXPECT_THAT(
      plan("backends: absent, solutions: tuned, params: {m: device.cache_bytes}"),
      ElementsAre(
          "w[k=-,m=-]/absent:-/tuned skipped: the backend absent is not installed: build it"));
  EXPECT_THAT(plan("backends: [proc, card], devices: 0, solutions: [tuned, vendor]"),
              ElementsAre("w[k=8,m=8]/proc:0/tuned",
                          "w[k=8,m=8]/card:0/vendor skipped: vendor is not installed: buy it"));
  EXPECT_THAT(plan("solutions: portable"),
              ElementsAre(HasSubstr("skipped: portable does not run on proc")));
  EXPECT_THAT(plan("backends: card, devices: 2"),
              ElementsAre(HasSubstr("card:2/- skipped: there is no device 2")));
  EXPECT_THAT(plan("backends: dark, skip_unavailable: false"),
              ElementsAre(HasSubstr("failed: no driver")));
}

TEST_F(Planning, ASizeMayRestOnADevicesFacts) {
  EXPECT_THAT(plan("backends: [card, proc], devices: 0, params: {m: 4 * device.cache_bytes}"),
              ElementsAre("w[k=400,m=400]/card:0/portable",
                          HasSubstr("skipped: proc:0 does not state its cache_bytes")));
}

TEST_F(Planning, ASizeMayBeAPowerOfAnEarlierOne) {
  EXPECT_THAT(plan("params: {m: 5, k: 2^m}"), ElementsAre("w[k=32,m=5]/proc:0/tuned"));
}

TEST_F(Planning, CountsOnlyTheSettingsThatTheConstraintsLeave) {
  const std::string knobs =
      "solutions: {name: tuned, knobs: {a: &r {from: 1, to: 200, step: 1}, b: *r, c: *r}, "
      "constraints: ";
  EXPECT_THAT(plan(knobs + "[a == c, b * c == 2]}"),
              ElementsAre(HasSubstr("[a=1,b=2,c=1]"), HasSubstr("[a=2,b=1,c=2]")));
  EXPECT_THAT(plan(knobs + "a != 1}"), ElementsAre(HasSubstr("more than 1,000,000 cases")));
}

TEST_F(Planning, EachPeerIsAProblemOfItsOwn) {
  EXPECT_THAT(plan("backends: [card, proc], params: {peer: each}"),
              ElementsAre("w[k=8,m=8,peer=1]/card:0/portable", "w[k=8,m=8,peer=0]/card:1/portable",
                          HasSubstr("has no other device")));
}

TEST_F(Planning, ABaselineHasTheSameSettingsWhereItCan) {
  EXPECT_THAT(plan("threads: [1, 2], baseline: tuned").at(1),
              HasSubstr("against w[k=8,m=8]/proc:0/tuned@threads=2"));
  EXPECT_THAT(plan("backends: [proc, card], threads: 2, baseline: 'card:1/portable'").at(0),
              HasSubstr("against w[k=8,m=8]/card:1/portable"));
}

TEST_F(Planning, ASelectionPicksAmongTheCasesAndAnIdMatchesItself) {
  const std::string keys = "backends: [proc, card], devices: 0, params: {m: [1, 10]}";
  EXPECT_THAT(plan(keys, {.filters = {"w[k=1,m=1]/card:0/portable"}}),
              ElementsAre("w[k=1,m=1]/card:0/portable"));
  EXPECT_THAT(plan(keys, {{"tuned"}, {"*m=1?]*"}}), ElementsAre("w[k=10,m=10]/proc:0/tuned"));
}

TEST_F(Planning, AMistakeIsFoundWithOrWithoutDevices) {
  const std::vector<std::pair<std::string, std::string>> mistakes{
      {"params: {dtpye: f32}", R"(s:1:37: unknown w parameter "dtpye"; did you mean "dtype"?)"},
      {"params: {dtype: f31}", R"(s:1:44: dtype: unknown choice "f31"; did you mean "f32"?)"},
      {"params: {m: [1, 0]}", "s:1:44: m: it must be at least 1, not 0"},
      {"params: {k: 13}", "s:1:40: k is unlucky"},
      {"params: {m: device.cache_byte}", R"(did you mean "cache_bytes"?)"},
      {"threads: 1, devices: 0, solutions: [tuned, tuned]", "two cases have the id"},
      {"solutions: {name: tuned, knobs: {a: [Fast, fast]}}", "s:1:71: a has the value fast twice"},
      {"params: {m: {from: 1MiB, to: 1MiB, times: 2}}", "is in bytes, but this is not"},
      {"expect: {gbps: {max: 50GB}}", "is in bytes, but this is not"},
      {"devices: [all, junk]", "is not a number"},
      {"params: {m: [1Ki, 1024]}", "two cases have the id w[k=1024,m=1024]/proc:"},
      {"params: {m: 2}}, {workload: w, params: {k: 2, m: 2}",
       "as the entry at s:1:25 has it already"},
      {"params: {m: {from: 1, to: 1001, step: 1}, k: {from: 1, to: 1000, step: 1}}",
       "more than 1,000,000 cases"},
      {"backends: crad", R"(did you mean "card"?)"},
      {"solutions: tunned", R"(did you mean "tuned"?)"},
      {"solutions: tuned, baseline: portable", "is not among the solutions"},
      {"expect: {gflop: {min: 1}}", R"(did you mean "gflops"?)"},
      {"measure: {timer: wal}", R"(did you mean "wall"?)"}};
  for (const auto& [keys, message] : mistakes) {
    EXPECT_THAT(plan(keys), ElementsAre(HasSubstr(message)));
    EXPECT_THAT(plan(keys, {}, /*with_devices=*/false), ElementsAre(HasSubstr(message)));
  }
}

TEST_F(Planning, HoldsKnobsToConstraintsOnSwitchesAndOnFactsThatTheDeviceMayLack) {
  const auto kept = [&](const std::string& constraint) {
    return join(plan("solutions: {name: tuned, knobs: {u: [true, false]}, constraints: \"" +
                     constraint + "\"}"));
  };
  for (const char* on : {"u", "u == true", "u != false", "u && m > 0", "u == 1"})
    EXPECT_THAT(kept(on), AllOf(HasSubstr("u=true"), Not(HasSubstr("u=false")))) << on;
  for (const char* off : {"!u", "u == false", "first_known(device.cache_bytes, 1) && !u"})
    EXPECT_THAT(kept(off), AllOf(HasSubstr("u=false"), Not(HasSubstr("u=true")))) << off;
  for (const char* unknown : {"device.cache_bytes > 1 && u", "u && device.cache_bytes > 1"})
    EXPECT_THAT(kept(unknown), HasSubstr(no_knobs_allowed)) << unknown;
  EXPECT_THAT(kept("dtype"), HasSubstr("is neither true nor false"));
}

}  // namespace
}  // namespace assay::host
