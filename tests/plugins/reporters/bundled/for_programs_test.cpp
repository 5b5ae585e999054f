// The formats that programs read, each as a real program reads it.
#include <set>

#include <unistd.h>

#include "common/json.hpp"
#include "reports.hpp"

namespace assay::test {
namespace {

TEST(Json, IsOneDocumentWithEveryResultWhateverTheNames) {
  const Events events = with(stream("run"), "suite", "\"\\\n\033\xff\u00b5");
  const Value document = parsed(report("json", events));
  EXPECT_EQ(document["format"], 1);
  EXPECT_EQ(document["run"]["suite"].text(), "\"\\\n\033\ufffd\u00b5");
  Value::List results;
  for (const Value& each : events) {
    if (each.list()[0] == "result") results.push_back(each.list()[1]);
  }
  EXPECT_EQ(document["results"], results);
}

TEST(Json, GivesBackTheDocumentOfAComparisonOrAFleet) {
  EXPECT_EQ(parsed(report("json", stream("comparison"))),
            document_of(stream("comparison"), "cases"));
  EXPECT_EQ(parsed(report("json", stream("fleet"))), document_of(stream("fleet"), "nodes"));
}

TEST(Json, SteersNoTerminalAndLosesNoCharacter) {
  for (const std::string& text : awkward_texts()) {
    for (const std::string& json :
         {report("json", stream_of("run", text)), report("json", stream_of("comparison", text)),
          report("json", stream_of("fleet", text)), report("gbench", stream_of("run", text))}) {
      EXPECT_NO_THROW(parsed(json));
      EXPECT_TRUE(is_sanitized(json)) << json;
    }
  }
  const std::string steering = "\x7f\xc2\x9b\xe2\x80\xa8\xf0\x9f\x92\xa5\"";
  EXPECT_EQ(read_by({"jq", "-j", ".nodes[0].name"}, report("json", stream_of("fleet", steering))),
            steering);
}

TEST(Json, KeepsEveryNumberAndItsType) {
  const Value numbers = Value::List{
      0.1,       310.0,     -1e-300, 5e-324, 1e20, 1.7976931348623157e308, 1.2345678901234567e-12,
      INT64_MIN, UINT64_MAX};
  EXPECT_EQ(parsed(json_text(numbers)), numbers);
  EXPECT_EQ(json_text(Value::List{double{NAN}, -double{INFINITY}}), "[null,null]");
  EXPECT_EQ(json_text(parsed(R"({"a": [1, {}], "b": []})"), true),
            "{\n  \"a\": [\n    1,\n    {}\n  ],\n  \"b\": []\n}");
}

/// Miller refuses a row that has more or fewer cells than the header.
Value::List rows_of(const std::string& csv, const char* separator = "comma") {
  return parsed(read_by({"mlr", "--icsv", "--ojson", "--ifs", separator, "--no-auto-unflatten",
                         "--no-dedupe-field-names", "cat"},
                        csv))
      .list();
}

TEST(Csv, HasAColumnForAllThatAnyRowHas) {
  const std::string csv = report("csv", stream("run"));
  const Value::List rows = rows_of(csv);
  ASSERT_EQ(rows.size(), 6);
  EXPECT_EQ(occurrences(csv, "\r\n"), 7);
  EXPECT_EQ(rows[0]["id"], "gemm[k=64,m=64,n=64]/cpu:0/tuned[isa=avx2,kc=256,mc=96]@threads=1");
  EXPECT_EQ(rows[0]["params.alpha"], -1.5);
  EXPECT_EQ(rows[0]["params.n"], "");
  EXPECT_EQ(rows[0]["knobs.kc"], 256);
  EXPECT_EQ(rows[0]["time_ns.median"], 6400);
  EXPECT_EQ(rows[0]["sensors.power_w.mean"], 20);
  EXPECT_EQ(rows[0]["sensors.throttle"], "power thermal");
  EXPECT_EQ(rows[1]["warnings"], "a warning");
  EXPECT_EQ(rows[2]["time_ns.median"], "");
  EXPECT_EQ(rows[3]["params.n"], 4096);
  EXPECT_EQ(rows[3]["metrics.misses"], 3);
  EXPECT_EQ(rows_of(report("csv", side_by_side()))[1]["run"], "friday");
}

TEST(Csv, KeepsFormulasAsText) {
  for (const std::string formula : {"=1+1", "+A1", "-A1", "@SUM(A1)", "\t=1", " =1"}) {
    EXPECT_THAT(report("csv", stream_of("run", formula)), HasSubstr("'" + formula));
    EXPECT_EQ(rows_of(report("csv", stream_of("run", formula)))[0]["params.dtype"], "'" + formula);
  }
}

TEST(Csv, KeepsItsShapeWhateverTheTextAndTheSeparator) {
  for (const char* separator : {"comma", "semicolon", "tab"}) {
    for (const std::string& text : awkward_texts()) {
      std::string csv = report("csv", stream_of("run", text), option("separator", separator));
      const Value::List rows = rows_of(csv, separator);
      ASSERT_EQ(rows.size(), 6) << csv;
      EXPECT_EQ(rows[5]["status"], "skipped");
      EXPECT_EQ(std::erase(csv, '\r'), 7);
      EXPECT_TRUE(is_sanitized(csv)) << csv;
    }
  }
  EXPECT_EQ(rows_of(report("csv", stream_of("run", "a,\"b\"\nc")))[0]["id"], "a,\"b\"\nc");
}

TEST(Csv, GivesARowForEachSampleOfACaseThatIsRight) {
  const std::string csv = report("csv", stream("run"), option("samples", true));
  const Value::List rows = rows_of(csv);
  ASSERT_EQ(rows.size(), 3 + 5);
  EXPECT_EQ(rows[2]["round"], 2);
  EXPECT_EQ(rows[2]["sample_ns"], 6450.5);
  EXPECT_EQ(rows[2]["knobs.kc"], 256);
  EXPECT_THAT(csv, Not(HasSubstr("777")));
  EXPECT_THAT(report("csv", stream("run"), option("header", false)), testing::StartsWith("\"gemm"));
}

TEST(Csv, GivesARowForEachFindingAndEachNodeThatHasNone) {
  const Value::List rows = rows_of(report("csv", stream("fleet")));
  ASSERT_EQ(rows.size(), 7);
  EXPECT_EQ(rows[0]["node"], "node01");
  EXPECT_EQ(rows[0]["verdict"], "ok");
  EXPECT_EQ(rows[2]["uuid"], "GPU-21");
  EXPECT_EQ(rows[2]["value"], 41000);
  EXPECT_EQ(rows[6]["reason"], "It left no run.");
  for (const std::string& text : awkward_texts()) {
    std::string csv = report("csv", stream_of("fleet", text), option("separator", "tab"));
    EXPECT_EQ(rows_of(csv, "tab").at(6)["verdict"], "missing");
    EXPECT_EQ(std::erase(csv, '\r'), 8);
    EXPECT_TRUE(is_sanitized(csv)) << csv;
  }
}

TEST(Csv, NamesNoTwoColumnsAlike) {
  const Value result = Value::Map{{"params", Value::Map{{"\xff", 1}, {"\\xff", 2}}}};
  const Value row = rows_of(report("csv", {stream("run").front(), event("result", result)})).at(0);
  EXPECT_EQ(row["params.\\xff"], 1);
  EXPECT_EQ(row["params.\\xff #2"], 2);
}

/// The value of an XPath expression, once the document is found valid.
std::string in_xml(const std::string& xml, const std::string& path) {
  const std::string grammar = FIXTURES "/junit.dtd";
  read_by({"xmllint", "--noout", "--dtdvalid", grammar, "-"}, xml);
  return std::string(trim(read_by({"xmllint", "--xpath", "string(" + path + ")", "-"}, xml)));
}

constexpr const char* tallies =
    "concat(//testsuite/@tests, ' ', //testsuite/@failures, ' ', //testsuite/@errors, ' ', "
    "//testsuite/@skipped, ', ', count(//testcase), ' ', count(//failure), ' ', count(//error), "
    "' ', count(//skipped))";

TEST(Junit, TellsFailuresErrorsAndSkipsApart) {
  const std::string xml = report("junit", stream("run"));
  EXPECT_EQ(in_xml(xml, tallies), "6 2 1 1, 6 2 1 1");
  EXPECT_EQ(in_xml(xml, "//testcase[1]/@time"), "0.0000064");
  EXPECT_THAT(in_xml(xml, "//testcase[1]/system-out"), HasSubstr("normal: packed b"));
  EXPECT_EQ(in_xml(xml, "count(//testcase[failure/@type = 'wrong'][not(@time)])"), "1");
  EXPECT_EQ(in_xml(xml, "//error/@message"), "add.c:2:9: error: 'm' undeclared");
  EXPECT_EQ(in_xml(xml, "//skipped/@message"), "libcuda.so.1 is not installed");
}

TEST(Junit, DoesNotPassARunThatWasCutShort) {
  const std::string xml = report("junit", with(stream("run"), "complete", false));
  EXPECT_EQ(in_xml(xml, "//testcase[last()]/error/@type"), "incomplete");
}

TEST(Junit, DoesNotPassARunWithAnUnmetRequirement) {
  const std::string xml = report("junit", unfit_run("there are <8"));
  EXPECT_EQ(in_xml(xml, "//failure[@type = 'unmet']/@message"), "there are <8");
}

TEST(Junit, FailsTheCasesThatFailAComparisonAndSkipsTheUnsure) {
  const std::string xml = report("junit", stream("comparison"));
  EXPECT_EQ(in_xml(xml, tallies), "7 2 1 2, 7 2 1 2");
  EXPECT_THAT(in_xml(xml, "//failure/@message"), HasSubstr("1.150x, interval 1.100 to 1.201"));
  EXPECT_THAT(in_xml(xml, "//skipped[@type = 'unsure']"), HasSubstr("would settle it"));
  EXPECT_THAT(in_xml(xml, "//testsuite/system-out"), HasSubstr("cannot see drift"));
  EXPECT_THAT(in_xml(xml, "//testsuite/system-err"), HasSubstr("machines differ"));

  const Events no_cases{stream("comparison").front(), event("comparison_end")};
  EXPECT_EQ(in_xml(report("junit", no_cases), tallies), "1 0 1 0, 1 0 1 0");
}

TEST(Junit, FailsEachNodeThatIsNotOkWithItsFindings) {
  const std::string xml = report("junit", stream("fleet"));
  EXPECT_EQ(in_xml(xml, tallies), "5 3 1 0, 5 3 1 0");
  expect_snapshot("fleet.xml", xml);

  const Events no_nodes{stream("fleet").front(), event("fleet_end")};
  EXPECT_EQ(in_xml(report("junit", no_nodes), tallies), "1 0 1 0, 1 0 1 0");
}

TEST(Junit, IsValidWhateverTheText) {
  for (const std::string& text : awkward_texts()) {
    for (const auto& [kind, tests] : {std::pair{"run", "6"}, {"comparison", "7"}, {"fleet", "5"}}) {
      const std::string xml = report("junit", stream_of(kind, text));
      EXPECT_TRUE(is_sanitized(xml)) << xml;
      EXPECT_EQ(in_xml(xml, "count(//testcase)"), tests);
    }
  }
  EXPECT_EQ(in_xml(report("junit", stream_of("run", "<a&\"]]>")), "//testcase/@name"), "<a&\"]]>");
}

TEST(Gbench, GivesRoundsAsRepetitionsWithTheirAggregates) {
  const Value document = parsed(report("gbench", stream("run")));
  const Value::List& entries = document["benchmarks"].list();
  ASSERT_EQ(entries.size(), 3 + 4 + 1 + 1);
  EXPECT_EQ(entries[2]["repetition_index"], 2);
  EXPECT_EQ(entries[2]["real_time"], 6450.5);
  EXPECT_DOUBLE_EQ(entries[1]["flops_per_second"].real(), 81.92e9);
  EXPECT_EQ(entries[3]["name"], entries[0]["name"].text() + "_mean");
  EXPECT_NEAR(entries[3]["real_time"].real(), 6410.167, 1e-3);
  EXPECT_EQ(entries[4]["real_time"], 6400.0);
  EXPECT_NEAR(entries[5]["real_time"].real(), 36.333, 1e-3);
  EXPECT_NEAR(entries[6]["real_time"].real(), 0.005668, 1e-6);
  for (const Value& entry : entries) {
    EXPECT_EQ(entry["cpu_time"], entry["real_time"]);
    for (const char* key : {"name", "iterations", "threads", "time_unit"})
      EXPECT_TRUE(entry.has(key));
  }
  const Value medians = parsed(report("gbench", stream("run"), option("rounds", false)));
  EXPECT_EQ(medians["benchmarks"].list().size(), 3);
  EXPECT_EQ(medians["benchmarks"].list()[0]["real_time"], 6400.0);
}

TEST(Gbench, ListsCasesWithoutATimeApart) {
  const std::string json = report("gbench", stream("run"));
  const Value document = parsed(json);
  EXPECT_THAT(json, Not(HasSubstr("777")));
  ASSERT_EQ(document["assay_unmeasured"].list().size(), 3);
  EXPECT_EQ(document["assay_unmeasured"].list()[0]["status"], "wrong");
}

TEST(Gbench, NeverMakesRepetitionsOfDifferentCases) {
  for (const std::string& text : awkward_texts()) {
    const Value document =
        parsed(report("gbench", stream_of("run", text), option("rounds", false)));
    std::set<std::string> names;
    for (const Value& entry : document["benchmarks"].list()) names.insert(entry["name"].text());
    EXPECT_EQ(names.size(), 3);
    for (const std::string& name : names) EXPECT_EQ(printable(name), name);
  }
}

TEST(Gbench, IsReadByGoogleBenchmarksOwnComparison) {
  Events slower = stream("run");
  for (Value& each : slower) {
    Value data = each.list()[1];
    if (data["id"] == "vector_add[n=4096]/cpu:0/tuned") data.set("time_ns", option("median", 465));
    each = Value::List{each.list()[0], data};
  }
  const Scratch scratch;
  const std::string changes =
      read_by({"/usr/bin/python3", "-B", "/usr/share/benchmark/compare.py", "--no-color",
               "benchmarks", scratch.write("old.json", report("gbench", stream("run"))),
               scratch.write("new.json", report("gbench", slower))});
  EXPECT_THAT(changes, testing::ContainsRegex("cpu:0/tuned +\\+0\\.5000 +\\+0\\.5000 +310 +465"));
  EXPECT_THAT(changes, HasSubstr("Repetitions: 3 vs 3"));
}

void expect_sound(const std::string& metrics) {
  const std::string unpacked = build_folder() + "/promtool/promtool";
  SCOPED_TRACE("packaging/install-promtool fetches promtool");
  read_by({access(unpacked.c_str(), X_OK) == 0 ? unpacked : "promtool", "check", "metrics"},
          metrics);
  EXPECT_TRUE(is_sanitized(metrics)) << metrics;
  // promtool lets a repeated series and a timestamp pass, which node_exporter does not.
  std::set<std::string> series;
  for (const std::string& line : split(metrics, '\n')) {
    if (line.starts_with('#')) continue;
    const std::string name = line.substr(0, line.rfind(' '));
    EXPECT_TRUE(name.ends_with("\"}")) << line;
    EXPECT_TRUE(series.insert(name).second) << line;
  }
}

TEST(Prometheus, MatchesItsSnapshots) {
  for (const std::string kind : {"run", "fleet"}) {
    const std::string metrics = report("prometheus", stream(kind));
    expect_snapshot(kind + ".prom", metrics);
    expect_sound(metrics);
  }
}

TEST(Prometheus, CountsUnmetRequirements) {
  EXPECT_THAT(report("prometheus", unfit_run("there are 7")),
              HasSubstr("\nassay_run_unmet_requirements{suite=\"nightly\"} 1\n"));
}

TEST(Prometheus, RepeatsNoSeriesWhateverTheNames) {
  expect_sound(report("prometheus", side_by_side()));
  for (const std::string& text : awkward_texts()) {
    // One file may have both, as their gauges differ.
    expect_sound(report("prometheus", stream_of("run", text)) +
                 report("prometheus", stream_of("fleet", text)));
  }
}

}  // namespace
}  // namespace assay::test
