// Other programs' JSON, as `assay compare` reads it.
#include <gmock/gmock.h>

#include "host/analysis/comparing.hpp"
#include "host/report/saved_run.hpp"
#include "host/suite/diagnostics.hpp"
#include "host/system/record.hpp"
#include "tests/support/program.hpp"

namespace assay::host {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

RunResults load(const std::string& text) {
  const test::Scratch scratch;
  return load_for_comparing(scratch.write("run.json", text));
}

Comparison compared(const std::string& before, const std::string& after) {
  return compare_separate(load(before), load(after), {});
}

/// Such as "sort slower 3": with the new side's rounds.
Words verdicts(const std::string& before, const std::string& after) {
  Words lines;
  for (const auto& [old_side, side, judgement] : compared(before, after).cases) {
    lines.push_back((side.id.empty() ? old_side.id : side.id) + " " + name_of(judgement.change) +
                    " " + std::to_string(side.rounds));
  }
  return lines;
}

std::string refusal_of(const std::string& text) {
  try {
    load(text);
  } catch (const InputError& error) {
    return error.what();
  }
  return "it was read";
}

std::string row(const std::string& name, double time_ns, const std::string& more = "") {
  return R"({"name": ")" + name + R"(", "real_time": )" + std::to_string(time_ns) + more + "}";
}

std::string google(const Words& rows, const std::string& context = "") {
  return "{\"context\": {" + context + "},\n\"benchmarks\": [\n" + join(rows, ",\n") + "]}\n";
}

std::string typed_aggregates(const std::string& name, double mean, double stddev,
                             const std::string& more) {
  const auto one = [&](const std::string& statistic, double time_ns) {
    return row(name + "_" + statistic, time_ns, R"(, "run_type": "aggregate")" + more);
  };
  return join({one("mean", mean), one("median", mean - 1), one("stddev", stddev), one("cv", 0.01)});
}

TEST(GoogleBenchmark, AggregatesWithNoRunTypeAreNoBenchmarks) {
  const auto file = [](double step) {
    return google({row("a/8", 1000 - step), row("a/8", 1000), row("a/8", 1000 + step),
                   row("a/8_mean", 1000), row("a/8_median", 1000), row("a/8_stddev", step),
                   row("a/8_range", 2 * step), R"({"name": "a_BigO", "big_o": "N"})",
                   R"({"name": "a_RMS", "rms": 0.1})"});
  };
  EXPECT_THAT(verdicts(file(1), file(5)), ElementsAre("a/8 same 3"));
}

TEST(GoogleBenchmark, OneThatIsNamedLikeAnAggregateIsStillABenchmark) {
  const auto file = [](double time_ns) {
    return google({row("blur", 5), row("blur_mean", time_ns), row("blur_median", time_ns)});
  };
  EXPECT_THAT(verdicts(file(10), file(90)),
              ElementsAre("blur_mean slower 1", "blur_median slower 1", "blur unsure 1"));
}

TEST(GoogleBenchmark, AggregatesAloneGiveTheIntervalThatTheirRepetitionsWould) {
  const auto whole = [](double scale) {
    Words rows;
    for (const double time_ns : {97, 99, 100, 101, 103})
      rows.push_back(row("a", scale * time_ns, R"(, "repetitions": 5)"));
    return google(rows);
  };
  const Interval wanted =
      compared(whole(1), whole(1.2)).cases.at(0).judgement.interval.value_or(Interval{});
  for (const char* count : {R"(, "repetitions": 5)", R"(, "repetitions": 0, "iterations": 5)"}) {
    const ComparedCase found = compared(google({typed_aggregates("a", 100, 2.236, count)}),
                                        google({typed_aggregates("a", 120, 2.683, count)}))
                                   .cases.at(0);
    EXPECT_EQ(found.judgement.change, Change::slower);
    EXPECT_NEAR(found.judgement.interval.value_or(Interval{}).low, wanted.low, 1e-3);
    EXPECT_NEAR(found.judgement.interval.value_or(Interval{}).high, wanted.high, 1e-3);
    EXPECT_EQ(found.after.time_ns, 119);
  }
}

TEST(GoogleBenchmark, AggregatesThatDoNotSayOfHowManyAreOfTwo) {
  const auto file = [](double mean, double stddev) {
    const std::string iterations = R"(, "iterations": 90000)";
    return google({row("a_mean", mean, iterations), row("a_stddev", stddev, iterations)});
  };
  EXPECT_THAT(verdicts(file(40, 0.2), file(50, 0.2)), ElementsAre("a slower 2"));
  EXPECT_THAT(verdicts(file(40, 8), file(50, 8)), ElementsAre("a unsure 2"));
}

TEST(GoogleBenchmark, TwoOfOneNameAreNeverPooled) {
  const auto index = [](int number) {
    return R"(, "repetition_index": )" + std::to_string(number);
  };
  const auto family = [&](int number, int repetition) {
    return R"(, "family_index": )" + std::to_string(number) + index(repetition);
  };
  const std::string summed = join({row("a_mean", 7000), row("a_stddev", 1)});
  const std::string twice = R"(, "repetitions": 2)";
  // In each, the second benchmark takes 7 us, and the first as long as it is told.
  const std::vector<std::function<Words(double)>> layouts{
      [&](double ns) {
        return Words{row("a", ns), row("a", 7000)};
      },
      [&](double ns) {
        return Words{row("a", ns), row("a", 6999), row("a", 7001), summed};
      },
      [&](double ns) {
        return Words{row("a", ns),   row("a", ns),   row("a_mean", ns),
                     row("a", 7000), row("a", 7000), summed};
      },
      [&](double ns) {
        return Words{row("a", ns, index(0)), row("a", ns, index(1)), row("a", 7000, index(0)),
                     row("a", 7000, index(1))};
      },
      [&](double ns) {
        return Words{typed_aggregates("a", ns, 0.1, twice), typed_aggregates("a", 7000, 1, twice)};
      },
      [&](double ns) {
        return Words{row("a", ns, index(0)), typed_aggregates("a", 7000, 1, twice)};
      },
      [&](double ns) {
        Words rows{row("a", ns, family(0, 0)), row("a", 7000, family(1, 0)),
                   row("a", ns, family(0, 1))};
        if (ns > 100) std::swap(rows[0], rows[1]);  // As random interleaving may.
        return rows;
      }};
  for (const auto& layout : layouts) {
    const Comparison found = compared(google(layout(30)), google(layout(300)));
    ASSERT_EQ(found.cases.size(), 2U) << google(layout(30));
    EXPECT_EQ(found.cases[0].judgement.change, Change::slower) << google(layout(30));
    EXPECT_NEAR(found.cases[0].judgement.ratio.value_or(0), 10, 0.01);
    EXPECT_EQ(found.cases[1].after.id, "a #2");
    EXPECT_NEAR(found.cases[1].judgement.ratio.value_or(0), 1, 1e-9);
  }
}

TEST(GoogleBenchmark, MayHoldWhatIsNoNumberInAnySpelling) {
  for (const std::string spelling :
       {"NaN", "nan", "-nan", "inf", "-inf", "Infinity", "-Infinity", "-nan(ind)", "1.#INF"}) {
    const std::string file = google({row("nan: inf", 5, ",\"rate\":" + spelling),
                                     R"({"name": "b", "real_time": )" + spelling + "}"});
    EXPECT_THAT(verdicts(file, file), ElementsAre("nan: inf unsure 1")) << spelling;
  }
}

TEST(GoogleBenchmark, WithATimeInQuotesOrInAnUnknownUnitIsRefused) {
  EXPECT_THAT(refusal_of(google({R"({"name": "a", "real_time": "5"})"})),
              HasSubstr("real_time of \"a\" is not a number"));
  EXPECT_THAT(refusal_of(google({row("a", 5, R"(, "time_unit": "ticks")")})),
              HasSubstr("unknown time_unit"));
}

TEST(GoogleBenchmark, ADebugBuildOrOtherProcessorsDrawAWarning) {
  const auto file = [](const std::string& build, int cpus) {
    return google({row("a", 5)}, R"("library_build_type": ")" + build + R"(", "num_cpus": )" +
                                     std::to_string(cpus));
  };
  EXPECT_THAT(compared(file("release", 4), file("release", 4)).warnings, IsEmpty());
  EXPECT_THAT(compared(file("debug", 4), file("debug", 64)).warnings,
              ElementsAre("the count of CPUs differs: 4 before, and 64 now",
                          HasSubstr("old run was made by a debug build"),
                          HasSubstr("new run was made by a debug build")));
}

TEST(SavedJson, MixedWithOtherTextIsRefusedWithTheLineAndTheRemedy) {
  const std::string clean = google({row("a", 5), row("b", 6)});
  const size_t between = clean.find(row("b", 6));
  for (const std::string log :
       {"Running ./bench\n", "[warn] no cache\n", "2031-01-05T10:00:00\n"}) {
    for (const auto& [at, line] :
         {std::pair{size_t{0}, "line 1 "}, {between, "line 4 "}, {clean.size(), "line 5 "}}) {
      EXPECT_THAT(refusal_of(std::string(clean).insert(at, log)),
                  AllOf(HasSubstr(line), HasSubstr(trim(log)), HasSubstr("--benchmark_out=FILE")));
    }
  }
  EXPECT_THAT(refusal_of("{\"context\":\u00a0{}}"), HasSubstr("line 1 has a no-break space"));
}

TEST(SavedJson, WithABareBackslashIsRefusedForThat) {
  for (const std::string path : {R"(C:\work\a.exe)", R"(D:\users\a.exe)", R"(..\Release\a.exe)"}) {
    EXPECT_THAT(refusal_of(google({}, "\n\"executable\": \"" + path + "\"")),
                HasSubstr("line 2 has a bare backslash, as in a Windows path"));
  }
  EXPECT_EQ(refusal_of(google({}, R"("executable": "C:\\work\\\u00e9\"\\")")), "it was read");
}

std::string summary(const std::string& tag, const std::string& value) {
  return R"({"tag": "nv/)" + tag +
         R"(", "data": [{"name": "value", "type": "float64", "value": ")" + value + "\"}]}";
}

std::string state(const std::string& name, const Words& summaries) {
  return R"({"name": ")" + name + R"(", "is_skipped": false, "summaries": [)" + join(summaries) +
         "]}";
}

std::string cold(const std::string& name, const std::string& seconds, const std::string& noise) {
  return state(
      name, {summary("cold/sample_size", "4000"), summary("cold/time/cpu/mean", "1"),
             summary("cold/time/gpu/mean", seconds), summary("cold/time/gpu/stdev/relative", noise),
             summary("batch/time/gpu/mean", "2")});
}

std::string skipped(const std::string& name, const std::string& reason) {
  return R"({"name": ")" + name + R"(", "summaries": null, "is_skipped": true, "skip_reason": ")" +
         reason + "\"}";
}

std::string nvbench(const Words& states, const std::string& model = "A", int format = 1) {
  return R"({"meta": {"version": {"json": {"major": )" + std::to_string(format) +
         R"(}}}, "devices": [{"id": 0, "name": ")" + model +
         R"("}], "benchmarks": [{"name": "scan", "states": [)" + join(states) + "]}]}";
}

TEST(Nvbench, GivesEachStateAVerdictThatAllowsForItsNoise) {
  const std::string before =
      nvbench({cold("Device=0 N=1", "2e-05", "0.004"), cold("N=2", "2e-05", "0.004"),
               cold("N=3", "2e-05", "0.5"), cold("N=4", "2e-05", "inf"), cold("N=5", "1", "0"),
               cold("N=6", "1", "0"), skipped("N=7", "odd")});
  const std::string after =
      nvbench({cold("Device=0 N=1", "2.2e-05", "0.004"), cold("N=2", "2.01e-05", "0.004"),
               cold("N=3", "2.2e-05", "0.5"), cold("N=4", "2.2e-05", "inf"),
               skipped("N=5", "Unexpected error: launch"), skipped("N=6", "too large"),
               skipped("N=7", "odd")},
              "B");
  EXPECT_THAT(verdicts(before, after),
              ElementsAre("scan/N=5 broken 0", "scan/Device=0 N=1 slower 100", "scan/N=6 missing 0",
                          "scan/N=3 unsure 100", "scan/N=4 unsure 1", "scan/N=2 same 100"));
  const Comparison found = compared(before, after);
  EXPECT_NEAR(found.cases.at(1).after.time_ns.value_or(0), 22'000, 1e-6);
  EXPECT_NEAR(found.cases.at(1).judgement.ratio.value_or(0), 1.1, 1e-9);
  EXPECT_THAT(found.warnings,
              testing::Contains("the model of device 0 differs: A before, and B now"));
}

TEST(Nvbench, TakesAnotherTimeWhereThereIsNoColdOneAndSaysIfTheSidesDiffer) {
  const Comparison found =
      compared(nvbench({state("", {summary("cpu_only/time/cpu/mean", "0.001")})}),
               nvbench({state("", {summary("batch/time/gpu/mean", "0.003")})}));
  EXPECT_NEAR(found.cases.at(0).judgement.ratio.value_or(0), 3, 1e-9);
  EXPECT_THAT(found.warnings, ElementsAre(HasSubstr("cpu_only before, and batch now")));
}

TEST(Nvbench, OfAnotherFormatOrWithADamagedNumberIsRefused) {
  EXPECT_THAT(refusal_of(nvbench({}, "A", 2)), HasSubstr("nvbench's JSON, of format 2"));
  EXPECT_THAT(refusal_of(R"({"benchmarks": [{"states": {"Device=0": {}}}]})"),
              HasSubstr("no meta.version"));
  EXPECT_THAT(refusal_of(nvbench({cold("", "1,5e-06", "0")})),
              HasSubstr("\"1,5e-06\", which is not a number"));
}

}  // namespace
}  // namespace assay::host
