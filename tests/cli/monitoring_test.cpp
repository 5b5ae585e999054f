#include <csignal>
#include <thread>

#include "host/system/files.hpp"
#include "tests/cli/suites.hpp"

namespace assay::test {
namespace {

using namespace std::chrono_literals;

Ended run_watched(const std::string& suite, const std::string& sensors) {
  return Program({assay_command(run_arguments({"--format", "json"})),
                  briefly(suite),
                  "",
                  {"TOY_SENSORS=" + sensors}})
      .wait();
}

TEST(Sensors, AreSummedUpInTheResultWithEnergyAndWarnings) {
  const Value result =
      run_watched(sums("honest", "measure: {batch: 1000, min_time: 1.5s}"), "throttled")
          .result("honest");
  const Value& sensors = result["sensors"];
  EXPECT_GT(sensors["samples"].count(), 1U);
  EXPECT_EQ(sensors["power_w"]["mean"], 50.0);
  EXPECT_EQ(sensors["temperature_c"]["max"].real() - sensors["temperature_c"]["min"].real() + 1,
            sensors["samples"].real());
  EXPECT_EQ(sensors["processes"]["min"], 3.0);
  EXPECT_EQ(sensors["ecc_corrected"], 0);
  EXPECT_EQ(sensors["throttle"], Value(Value::List{"thermal"}));
  EXPECT_FALSE(sensors.has("fan_rpm"));
  EXPECT_THAT(result["warnings"].list(), ElementsAre("it is too hot; cool it"));
  const double watts =
      result["metrics"]["joules_per_op"].real() / (result["time_ns"]["mean"].real() / 1e9);
  EXPECT_NEAR(watts, 52.5, 3.2);  // The operations fill from 90% to all of the span.
  EXPECT_GT(result["series"]["temperature_c"].list().size(), 1U);
}

TEST(Sensors, AreHeldToWhatIsExpectedAndCanBeTurnedOff) {
  const std::string suite = ticks("solutions: fast, expect: {temperature_c: {max: 30}}");
  EXPECT_THAT(run_watched(suite, "on").result("fast")["message"].text(),
              testing::ContainsRegex("temperature_c is 4.*at most 30"));
  const Value unwatched = run_watched("sensors: false\n" + suite, "on").result("fast");
  EXPECT_FALSE(unwatched.has("sensors"));
  EXPECT_THAT(unwatched["message"].text(), HasSubstr("it has no temperature_c"));
}

TEST(Sensors, OfAPluginsOwnReachEachReportWithTheirUnitsAsText) {
  const Scratch folder;
  const Ended ended =
      Program({assay_command(run_arguments({"--out", folder.path("run")})),
               briefly(sums("honest", "measure: {min_time: 0.15s}, expect: {retries: {max: 5}}")),
               "",
               {"TOY_SENSORS=own"}})
          .wait();
  EXPECT_EQ(ended.status, 0) << ended.out << ended.err;
  const auto report = [&](const char* format) {
    return run_assay({"report", folder.path("run"), "--format", format});
  };
  const Value sensors = report("json").result("honest")["sensors"];
  EXPECT_EQ(sensors["rail"]["max"], 0.85);
  EXPECT_EQ(sensors["retries"], 5);
  EXPECT_EQ(sensors["stalls"], 0);
  EXPECT_EQ(sensors["units"]["rail"], "V");
  EXPECT_EQ(sensors["units"]["odd\"<b>\033[2J"], "=\\\"\n\033[2J<i>");

  for (const char* said : {"rail 0.850 V", "retries +5", "\\x1b[2J<i>"})
    EXPECT_THAT(ended.out, HasSubstr(said));
  EXPECT_THAT(ended.out, Not(HasSubstr("stalls")));
  const std::string gauges = report("prometheus").out;
  EXPECT_THAT(gauges,
              testing::ContainsRegex("assay_sensor_mean[^\n]*reading=\"rail\",unit=\"V\". 0.85\n"));
  EXPECT_THAT(gauges, testing::ContainsRegex("assay_sensor_increase[^\n]*unit=\"errors\". 5\n"));
  EXPECT_THAT(gauges, HasSubstr(R"(reading="odd\"<b>\\x1b[2J",unit="=\\\"\\x0a\\x1b[2J<i>"} 3)"));
  for (const char* format : {"table", "markdown", "junit", "csv", "html"})
    EXPECT_THAT(report(format).out, Not(HasSubstr("\033"))) << format;
  EXPECT_THAT(report("markdown").out, HasSubstr("`\\x1b[2J<i>`"));
  for (const char* format : {"junit", "html"})
    EXPECT_THAT(report(format).out, Not(HasSubstr("2J<i>"))) << format;
  EXPECT_THAT(report("csv").out, Not(HasSubstr(",\"=")));
}

TEST(Sensors, ThatCrashCostNoCase) {
  const Ended ended = run_watched(ticks("solutions: [fast, slow]"), "crashing");
  EXPECT_EQ(ended.status, 0);
  EXPECT_THAT(ended.err,
              HasSubstr("no more sensors are read, as the worker was killed by SIGSEGV"));
}

TEST(Sensors, OfTheProcessorComeFromSysfs) {
  const Scratch root;
  root.write("sys/class/hwmon/hwmon0/name", "coretemp\n");
  root.write("sys/class/hwmon/hwmon0/temp1_input", "61000\n");
  const Ended ended = Program({assay_command(run_arguments({"--format", "json"})),
                               briefly(sums("honest")),
                               "",
                               {"ASSAY_SYSTEM_ROOT=" + root.path()}})
                          .wait();
  EXPECT_EQ(ended.result("honest")["sensors"]["temperature_c"]["max"], 61.0);
}

TEST(Counters, AreReadInAPassOfTheirOwnOrTheirAbsenceIsAWarning) {
  const Value lacking = run_suite(ticks("solutions: fast, counters: true")).result("fast");
  EXPECT_EQ(lacking["status"], "ok");
  EXPECT_EQ(lacking["samples_ns"], Value(Value::List(5, 1000.0)));
  EXPECT_THAT(lacking["warnings"].list(), ElementsAre("no counters: the backend toy has none"));
  const Value counted = run_suite(sums("honest", "counters: [task_clock]")).result("honest");
  EXPECT_EQ(counted["status"], "ok");
  EXPECT_NE(counted["metrics"].has("task_clock"), !counted["warnings"].list().empty())
      << "perf_event may be forbidden, and then it says so";
}

Invocation load(const Words& flags, const Words& environment = {}) {
  Words arguments{"load", "--plugin-path", hostile_plugins(),  "--format",
                  "json", "--set",         "problem_size=4096"};
  arguments.insert(arguments.end(), flags.begin(), flags.end());
  return {assay_command(arguments), "", "", environment};
}

Ended load_sums(const std::string& solution, const Words& more = {},
                const Words& environment = {}) {
  Words flags{"--backend", "cpu", "--workload", "vector_add", "--solution", solution};
  flags.insert(flags.end(), more.begin(), more.end());
  return Program(load(flags, environment)).wait();
}

TEST(Load, KeepsEveryDeviceBusyAtOnceForItsShareOfTheTime) {
  const Ended ended = Program(load({"--backend", "toy", "--workload", "tick", "--duration", "3s",
                                    "--set", "load_intensity=0.3"},
                                   {"TOY_SENSORS=on"}))
                          .wait();
  ASSERT_EQ(ended.status, 0) << ended.err;
  const Value results = ended.json()["results"];
  ASSERT_EQ(results.list().size(), 2U);
  for (const Value& result : results.list()) {
    EXPECT_NEAR(result["metrics"]["busy"].real(), 0.3, 0.05);
    EXPECT_GT(result["validation"]["checks"].count(), 10U);
    EXPECT_GT(result["series"]["gflops"].list().size(), 5U);
    // It rises with each reading, which are of both devices throughout only if they ran together.
    EXPECT_NEAR(result["sensors"]["temperature_c"]["mean"].real(),
                results.list()[0]["sensors"]["temperature_c"]["mean"].real(), 5);
  }
}

TEST(Load, StopsAtAWrongAnswerOrALostWorker) {
  for (const auto& [solution, status] :
       {std::pair{"wears_out", "wrong"}, {"crashes_late", "crashed"}, {"fails_late", "failed"}}) {
    const Ended ended = load_sums(solution, {"--duration", "1h"});
    EXPECT_EQ(ended.status, 1);
    EXPECT_EQ(ended.result(solution)["status"], status);
    EXPECT_TRUE(ended.result(solution)["time_ns"].is_null());
  }
}

TEST(Load, StopsAtTheLimitOfTemperatureAndSaysWhereItHasNoSensor) {
  const Ended hot =
      load_sums("honest", {"--duration", "1h", "--max-temperature", "50"}, {"TOY_SENSORS=on"});
  EXPECT_EQ(hot.status, 1);
  EXPECT_THAT(hot.result("honest")["message"].text(), HasSubstr("its temperature reached 50.0 C"));
  EXPECT_THAT(load_sums("honest", {"--duration", "200ms", "--max-temperature", "50"}).out,
              HasSubstr("did not guard it"));
}

TEST(Load, FailsIfItLosesItsThermometerOrLacksADeviceThatIsNamed) {
  const Ended blind = load_sums("honest", {"--duration", "1h"}, {"TOY_SENSORS=fading"});
  EXPECT_EQ(blind.status, 1);
  EXPECT_THAT(blind.result("honest")["message"].text(), HasSubstr("can no longer be read"));
  const Ended lacking =
      Program(load({"--backend", "toy", "--workload", "tick", "--device", "0,5"})).wait();
  EXPECT_EQ(lacking.status, 1);
  EXPECT_THAT(lacking.err, HasSubstr("there is no device 5"));
}

TEST(Load, ThatIsInterruptedIsCheckedSavedAndReported) {
  const Scratch scratch;
  Program program(load({"--backend", "simd", "--workload", "reduction", "--duration", "1h", "--out",
                        scratch.path("out")}));
  const auto lines = [&] {
    return split(try_read_file(scratch.path("out/journal.jsonl")).value_or(""), '\n').size();
  };
  for (int wait = 0; wait < 600 && lines() < 2; ++wait) std::this_thread::sleep_for(100ms);
  EXPECT_EQ(
      run_assay({"report", scratch.path("out"), "--format", "json"}).result("tuned")["converged"],
      false);
  kill(program.id(), SIGINT);
  const Ended ended = program.wait();
  EXPECT_EQ(ended.status, 130);
  EXPECT_EQ(ended.json()["results"].list().size(), 1U);
  EXPECT_EQ(ended.result("tuned")["validation"]["verdict"], "passed");
  EXPECT_EQ(run_assay({"report", scratch.path("out"), "--format", "json"}).out, ended.out);
}

TEST(Load, ThatIsDeterministicGivesTheSameChecksumsForEachWorkloadInTurn) {
  const auto checksums = [](const std::string& flag) {
    const Ended ended = Program(load({"--workload", "all", "--backend", "cpu", "--duration",
                                      "600ms", "--set", "deterministic=" + flag}))
                            .wait();
    EXPECT_EQ(ended.status, 0) << ended.err;
    Words found;
    const Value document = ended.json();
    for (const Value& result : document["results"].list())
      found.push_back(result["workload"].text() + " " + result["details"]["checksum"].text());
    return found;
  };
  const Words first = checksums("true");
  EXPECT_EQ(first.size(), 6U);
  EXPECT_EQ(checksums("true"), first);
  EXPECT_NE(checksums("false"), first);
}

TEST(Load, OfEveryBackendTakesAProcessorOnlyOnce) {
  const Ended ended = Program({assay_command({"load", "--duration", "100ms", "--set",
                                              "problem_size=64", "--format", "json"})})
                          .wait();
  EXPECT_EQ(ended.status, 0) << ended.err;
  const Value document = ended.json();
  int processors = 0;
  for (const Value& device : document["run"]["devices"].list()) {
    for (const Value& result : document["results"].list()) {
      processors += device["kind"] == "cpu" && device["backend"] == result["backend"] &&
                            device["index"] == result["device"]
                        ? 1
                        : 0;
    }
  }
  EXPECT_EQ(processors, 1);
  EXPECT_EQ(run_assay({"load", "--backend", "metal"}).status, 1);
}

}  // namespace
}  // namespace assay::test
