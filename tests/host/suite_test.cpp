#include <gmock/gmock.h>

#include "host/suite/expression.hpp"
#include "host/suite/overrides.hpp"
#include "host/suite/suite_reader.hpp"
#include "host/suite/yaml.hpp"
#include "tests/support/printing.hpp"

namespace assay::host {
namespace {

using namespace std::chrono_literals;
using namespace std::string_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using Examples = std::vector<std::pair<std::string, std::string>>;

const std::string one_entry = "benchmarks: [{workload: w}]\n";

Suite read(const std::string& text, const SuiteFlags& flags = {}, Words* warnings = nullptr) {
  Diagnostics diagnostics;
  Suite suite = read_suite(*parse_yaml(text, Position::of("s"), diagnostics),
                           *overrides_from(flags, diagnostics), diagnostics);
  diagnostics.require_none();
  if (warnings != nullptr) *warnings = diagnostics.warnings();
  return suite;
}

Settings settings_of(const std::string& text, const SuiteFlags& flags = {}) {
  return read(text, flags).benchmarks.at(0).settings;
}

template <class Read>
void expect_refusals(const Examples& examples, const Read& read_text) {
  for (const auto& [text, message] : examples) {
    try {
      read_text(text);
      ADD_FAILURE() << "it took " << text;
    } catch (const std::runtime_error& error) {
      EXPECT_THAT(error.what(), HasSubstr(message)) << text;
    }
  }
}

TEST(Quantities, HaveManySpellingsAndAreExact) {
  for (const char* text :
       {"1048576", "1_048_576", "2^20", "1Mi", "1024 Ki", "1.048576e6", "+1048576.0"}) {
    EXPECT_EQ(parse_integer(text), 1 << 20) << text;
  }
  EXPECT_EQ(parse_integer("9007199254740993"), 9007199254740993);
  EXPECT_EQ(parse_integer("0"), 0);
  EXPECT_EQ(parse_integer("-1.5Ki"), -1536);
  EXPECT_EQ(parse_integer("256MiB", Counting::bytes), 256 << 20);
  EXPECT_EQ(parse_integer("80GB", Counting::bytes), 80'000'000'000);
  EXPECT_EQ(parse_real("-2.5e-1"), -0.25);
  EXPECT_EQ(parse_fraction("5%"), parse_fraction("0.05"));
  EXPECT_EQ(parse_time("1.5s"), 1500ms);
  EXPECT_EQ(parse_time("250us"), parse_time("250 \u00b5s"));
  EXPECT_EQ(parse_time("2min"), 120s);
  EXPECT_EQ(parse_time("0"), 0s);
  EXPECT_EQ(exact_time_text(1500ms), "1500ms");
}

TEST(Quantities, ThatAreAmbiguousOrImpossibleAreRefused) {
  expect_refusals({{"64k", "write 64Ki for powers of 1024, or 64e3"},
                   {"1M", "1Mi"},
                   {"010", "octal"},
                   {"1,024", "ambiguous"},
                   {"100.000", "ambiguous"},
                   {"1.5", "not a whole number"},
                   {"4MiB", "is in bytes, but this is not"},
                   {"2^63", "too large"},
                   {"1e19", "too large"},
                   {"9223372036854775808", "too large"},
                   {"1e999", "too large"},
                   {"0x10", "not a number"},
                   {".nan", "not a number"},
                   {"", "not a number"}},
                  [](const std::string& text) { parse_integer(text); });
  expect_refusals({{"5", "write 5s or 5ms"},
                   {"5m", "the units are"},
                   {"-1s", "negative"},
                   {"1e9h", "too long"}},
                  parse_time);
}

TEST(Expressions, FollowCsPrecedence) {
  const Value names =
      Value::Map{{"n", 10},         {"t", true},          {"type", "f64"},
                 {"real", 2.0},     {"hex", "0x10"},      {"suffixed", "1.0f"},
                 {"truth", "True"}, {"untruth", "false"}, {"device", Value::Map{{"units", 4}}}};
  const std::vector<std::pair<std::string, Value>> examples{
      {"1 + 2 * 3", 7},
      {"(1 + 2) * 3", 9},
      {"n - 3 - 2", 5},
      {"n / 4 * 4 + n % 4", 10},
      {"-2^2", -4},
      {"2^3^2", 512},
      {"ceil_div(n, 4) + round_up(n, 8)", 19},
      {"log2(1) + log2(1023) + 100 * log2(1Ki)", 1009},
      {"min(n, 1Ki) * max(2, device.units)", 40},
      {"n <= 10 && n != 3 || 0", 1},
      {"!t ? 1 : n > 5 ? 2 : 3", 2},
      {"type == 'f64' ? 'wide' : 'narrow'", "wide"},
      {"real == 2 && real != 3 && hex == 16 && hex != 10 && suffixed == 1 && type != 0", 1},
      {"truth && truth == true && truth == 'true' && !untruth && untruth == false", 1},
      {"hex == '16'", 0},
      {"0 && 1 / 0", 0},
      {"t ? 5 : 1 / 0", 5}};
  for (const auto& [text, value] : examples)
    EXPECT_EQ(evaluate(text, names_in(names)), value) << text;
  expect_refusals({{"n / (n - 10)", "divides by zero"},
                   {"2^62 * 2", "overflows"},
                   {"n +", "at the end"},
                   {"log2(n - 10)", "log2 needs 1 or more"},
                   {"n n", "expected an operator"},
                   {"device.unit", "did you mean \"units\""},
                   {"0 ? missing : 1", "unknown name"},
                   {"type + 1", "not a whole number"},
                   {"!type", "not a whole number"},
                   {std::string(100'000, '('), "64 levels"}},
                  [&](const std::string& text) { evaluate(text, names_in(names)); });
}

TEST(Expressions, ThatRestOnWhatIsNotKnownAreNotKnown) {
  const Names nothing = [](std::string_view) { return Value(); };
  EXPECT_TRUE(evaluate("x > 1 ? 4 * x : 1", nothing).is_null());
  EXPECT_TRUE(evaluate("x || 1 / 0", nothing).is_null());
  EXPECT_EQ(evaluate("2 * first_known(x / 2, 8)", nothing), 16);
}

TEST(Expressions, AreToldFromNumbersWhateverTheyStartWith) {
  const Value names = Value::Map{{"bits", 3}, {"size", 5}};
  for (const auto& [text, value] : {std::pair{"2^bits", 8},
                                    {"2 ^ bits", 8},
                                    {"2^size-1", 31},
                                    {"1+size-1", 5},
                                    {"1e+3-size", 995},
                                    {"1Ki^2", 1 << 20},
                                    {"1 && bits", 1},
                                    {"-bits", -3}}) {
    EXPECT_TRUE(is_expression(text)) << text;
    EXPECT_EQ(evaluate(text, names_in(names)), value) << text;
  }
  for (const char* text : {"4096", "-1", "1e+6", "1.5E-3", "1,024", "64k", "4 Ki", "NaN"})
    EXPECT_FALSE(is_expression(text)) << text;
}

TEST(Expressions, AreSplitOnlyAtAnAndThatBindsLast) {
  EXPECT_THAT(conjuncts_of("(a && (b || c)) && (d) == (e) && t != ')&&'"),
              ElementsAre("a", "b || c", "(d) == (e)", "t != ')&&'"));
  for (const char* whole : {"a && b || c", "a && b ? c : d", "!(a && b)", "min(a && b, c)"})
    EXPECT_THAT(conjuncts_of(whole), ElementsAre(whole));
}

TEST(Yaml, WithASpaceThatOnlyLooksLikeOneIsRefusedForThat) {
  for (const auto& [space, name] : Examples{{"\u00a0", "a no-break space (U+00A0)"},
                                            {"\u202f", "a no-break space (U+202F)"},
                                            {"\u3000", "a typographic space (U+3000)"},
                                            {"\u200b", "an invisible character (U+200B)"}}) {
    // It stands for the ~.
    const auto with_space = [&space = space](std::string text) {
      return read(text.replace(text.find('~'), 1, space));
    };
    expect_refusals({{"seed:~7\n" + one_entry, "s:1:6: " + name},
                     {one_entry + "seed:~7\n", "s:2:6: " + name},
                     {"seed: 7~\n" + one_entry, "s:1:8: " + name},
                     {"seed: 7~# why\n" + one_entry, "s:1:8: " + name},
                     {"name: 'a'~\n" + one_entry, "s:1:10: " + name},
                     {"measure:~\n  rounds: 2\n" + one_entry, "s:1:9: " + name},
                     {"metadata: {by:~me}\n" + one_entry, "s:1:15: " + name},
                     {"metadata:\n  by:~me\n" + one_entry, "s:2:6: " + name},
                     {"benchmarks:\n-~workload: w\n", "s:2:2: " + name},
                     {"benchmarks: [{workload: w, params: {n: [1,~2]}}]", "s:1:43: " + name},
                     {R"({"benchmarks":~[{"workload": "w"}]})", "s:1:15: " + name},
                     {"timeout: '5~s'\n" + one_entry, "it holds " + name}},
                    with_space);
    EXPECT_EQ(with_space("name: my~suite\n" + one_entry).name, "my" + space + "suite");
    EXPECT_EQ(with_space("description: 5~ms\n" + one_entry).description, "5" + space + "ms");
    EXPECT_EQ(with_space("name: a #~note\n" + one_entry).name, "a");
  }
}

TEST(Yaml, WithAWindowsPathInDoubleQuotesIsRefusedForItsBackslashes) {
  expect_refusals(
      {{R"(name: "C:\work")", "Windows path"}, {R"(name: "C:\Users\someone")", "Windows path"}},
      [](const std::string& text) { read(text); });
}

TEST(Yaml, AsEditorsSaveItGivesTheSameSuite) {
  const std::string clean = "name: Gr\u00f6\u00dfe\nseed: 7\n" + one_entry;
  std::string utf16 = "\xff\xfe";
  for (const char letter :
       "name: Gr\xf6\xdf"
       "e\r\nseed: 7\r\n" +
           one_entry)
    utf16 += {letter, '\0'};
  std::string big_endian = utf16;
  for (size_t at = 0; at < utf16.size(); ++at) big_endian[at] = utf16[at ^ 1U];
  for (
      const std::string& text :
      {"\xef\xbb\xbfname: Gr\u00f6\u00dfe\r\nseed: 7\r\n" + one_entry, utf16, big_endian,
       "---\n# a comment\n" + clean + "...\n", clean + "---\n",
       "x-a: &a {seed: 1, name: \"Gr\u00f6\u00dfe\"}\n<<: [*a, {name: other}]\nseed: '7'\nbenchmarks: {workload: w}"s}) {
    EXPECT_EQ(suite_to_value(read(text)), suite_to_value(read(clean))) << text;
  }
  expect_refusals({{utf16.substr(2), "UTF-16 with no byte-order mark; save the file as UTF-8"},
                   {big_endian.substr(2), "UTF-16 with no byte-order mark"},
                   {utf16 + "x", "this is not valid UTF-16"}},
                  [](const std::string& text) { read(text); });
}

TEST(Yaml, ThatATypingMistakeGivesAnotherMeaningIsRefusedWithItsPlace) {
  const auto with_params = [](const std::string& params) {
    return read("benchmarks:\n- workload: w\n  params: " + params + "\n");
  };
  expect_refusals(
      {{"{n: [65,536]}", "s:3:16: \"65,536\" is ambiguous"},
       {"{n: [100, 2,500]}", "\"2,500\" is ambiguous"},
       {"{n: 12,500}", "\"12,500\" is ambiguous"},
       {"\n    n:\n    - 2 - 1\n     - 1024", "s:6:6: this would be read as part"},
       {"{n: [65,536,262,144]}", "\"65,536\" is ambiguous"},
       {"{n: [&a 65,536]}", "\"65,536\" is ambiguous"},
       {"\n    n: device.cache_bytes\n      - 4096", "s:5:7: this would be read as part"},
       {"\n    n:\n    - 4096\n     -1024", "s:6:6: this would be read as part"},
       {"\n    n:\n    - 4096\t\n      - 1024", "s:6:7: this would be read as part"},
       {"\n    n: &a 4096\n      - 1024", "s:5:7: this would be read as part"},
       {"\n    n: ! m", "s:4:8: the tag \"!\" means nothing"},
       {"\n    n: &a ! (m > 1)", "starts with ! in quotes"},
       {"\n    n: 4\n  \tm: 4", "s:5:3: a tab cannot indent"},
       {"\n    n: |\n      1\n      \t+ 2\n\n    k: 1\n    m: [4", "is not closed"},
       {"\n  - n: 4\n  -", "this item is empty"},
       {"\n  \u00a0\u00a0n: 4", "s:4:3: a no-break space"},
       {"{}\n  expect: {gflops: {min: 50%}}", "gflops is not a percentage"}},
      with_params);
  for (const char* fine :
       {"{n: [128,256,512]}", "{n: [1,2,400]}", "\n    n: [4096 - 1024, 1, 2]"}) {
    EXPECT_GE(with_params(fine).benchmarks[0].params[0][0].values.size(), 3) << fine;
  }
  EXPECT_EQ(with_params("{}\n  expect: {fan_percent: {max: 80%}}")
                .benchmarks[0]
                .expect[0]
                .expectation.max,
            80);
}

TEST(Yaml, LetsProseGoOnWithADash) {
  EXPECT_EQ(read("description: 2 machines\n  - or more\n" + one_entry).description,
            "2 machines - or more");
  EXPECT_EQ(read("metadata:\n  why: \u00dcber\n    - all\n" + one_entry).metadata["why"],
            "\u00dcber - all");
}

TEST(Yaml, IsJsonByItsQuotedKeysWhateverCommentComesFirst) {
  const Suite suite = read(
      "# made by a program\n"
      R"({"benchmarks":[{"workload":"w","params":{"n":[32,768]}}]})");
  EXPECT_EQ(suite.benchmarks[0].params[0][0].values.size(), 2);
  expect_refusals({{"{benchmarks: [{workload: w, params: {n: [32,768]}}]}", "is ambiguous"}},
                  [](const std::string& text) { read(text); });
}

TEST(Yaml, TakesJsonAsProgramsWriteIt) {
  const Suite suite = read(
      R"({"name":"\ud83d\ude00\\ud83d\u00b5","benchmarks":[{"workload":"w","params":{"n":[65,536]}}]})");
  EXPECT_EQ(suite.name, "\U0001f600\\ud83d\u00b5");
  EXPECT_EQ(suite.benchmarks[0].params[0][0].values.size(), 2);
}

TEST(Yaml, TakesBracketsInTextForNoLevels) {
  const std::string brackets(20'000, '[');
  EXPECT_EQ(read("name: '" + brackets + "'\n" + one_entry).name, brackets);
  expect_refusals(
      {{"name: " + brackets + std::string(20'000, ']'), "s:1:70: this is more than 64 levels deep"},
       {"name: " + brackets, "this is more than 64 levels deep"}},
      [](const std::string& text) { read(text); });
}

TEST(Yaml, ThatYamlCppWouldMisreadIsRefusedWithItsPlace) {
  std::string bomb = "x-0: &0 [a, a, a, a, a, a, a, a, a, a]\n";
  for (int level = 1; level < 9; ++level) {
    const Words aliases(10, "*" + std::to_string(level - 1));
    bomb +=
        "x-" + std::to_string(level) + ": &" + std::to_string(level) + " [" + join(aliases) + "]\n";
  }
  expect_refusals(
      {{"seed: 1\nseed: 2\n" + one_entry, "s:2:1: the key \"seed\" is repeated"},
       {one_entry + "name: \"open\nseed: 2\n", "s:2:7: this quote is not closed"},
       {"name: 'open\ndescription: x'\n" + one_entry, "s:1:7: this quote is not closed"},
       {one_entry + "---\n" + one_entry, "s:2:1: a second document"},
       {"{benchmarks: {workload: w}},", "stray comma"},
       {"```yaml\n" + one_entry + "```\n", "s:1:1: YAML cannot start a key or a value with this"},
       {"measure:\n\trounds: 2\n" + one_entry, "s:2:1: a tab"},
       {"benchmarks: &all\n  - *all\n", "s:2:5: this alias stands inside its own anchor"},
       {"name: caf\xe9\n", "s:1:10: the byte \\xe9 is not text"},
       {"threads: [1, 2\n" + one_entry, "[ before here is not closed"},
       {"x-deep: " + std::string(65, '[') + std::string(65, ']'), "64 levels"},
       {bomb, "more than 250,000 values"}},
      [](const std::string& text) { read(text); });
}

TEST(Yaml, IsReadUpToItsLimitsAndRefusedJustPastThem) {
  const auto parse = [](const std::string& text) {
    Diagnostics diagnostics;
    return parse_yaml(text, Position::of("s"), diagnostics);
  };
  const std::string full = "a #" + std::string((1 << 20) - 3, '.');
  EXPECT_EQ(parse(full)->text, "a");
  // The outer list, 249 lists of 1,000 values with themselves, and 999 single values.
  const std::string values = "[&a [" + join(Words(999, "x")) + "], " + join(Words(248, "*a")) +
                             ", " + join(Words(999, "x"));
  EXPECT_EQ(parse(values + "]")->items.size(), 249 + 999);
  expect_refusals({{full + ".", "s:1:1: the file is larger than 1 MiB"},
                   {values + ", x]", "more than 250,000 values"}},
                  parse);
}

TEST(Suites, WithAWrongValueAreRefusedWithItsPlaceAndKey) {
  const auto read_with_entry = [](const std::string& text) { read(text + "\n" + one_entry); };
  expect_refusals({{"measure: {iterations: 0}", "s:1:23: iterations: it must be at least 1"},
                   {"measure: {window: 1}", "window: it must be at least 2"},
                   {"measure: {threshold: 1.0}", "threshold: it must be above 0 and below 1"},
                   {"measure: {window: 5, max_iterations: 3}", "s:1:38: max_iterations is 3"},
                   {"measure: {precision: 0}", "precision: it must be above 0"},
                   {"measure: {strategy: stabel}", "did you mean \"stable\"?"},
                   {"measure: fixed", "measure: expected keys with values"},
                   {"warmup: {iterations: -1}", "at least 0"},
                   {"warmup: 10", "expected auto, or a map"},
                   {"timeout: 0", "more than 0"},
                   {"verify: maybe", "neither true nor false"},
                   {"threads: []", "the list is empty"},
                   {"seed:", "s:1:1: seed: expected a single value, and found nothing"},
                   {"backend: cpu", "did you mean \"backends\"?"}},
                  read_with_entry);
  expect_refusals(
      {{"{params: {n: 1}}", "needs a \"workload\""},
       {"{workload: w, params: {n: {from: 1, to: 8}}}", "either times or step"},
       {"{workload: w, params: {n: {from: 0, to: 8, times: 2}}}", "starts at 1"},
       {"{workload: w, params: {n: {from: 1, to: 2^62, step: 1}}}", "1,000,000 cases"},
       {"&a {workload: w, params: {n: {from: 1, to: 6e5, step: 1}}}, *a", "1,000,000 cases"},
       {"{workload: w, expect: {time: {max: 2}}}", "has no unit"},
       {"{workload: w, expect: {gbps: {}}}", "give a min, a max, or both"},
       {"{workload: w, expect: {gbps: {min: 2, max: 1}}}", "nothing could meet it"}},
      [](const std::string& entry) { read("benchmarks: [" + entry + "]"); });
}

TEST(Suites, ChooseAStrategyByTheirKeysAndWarnOfThoseThatItDoesNotRead) {
  const auto rule = [](const std::string& keys) {
    return settings_of(keys + "\n" + one_entry).method.stop;
  };
  EXPECT_EQ(rule("").strategy, Strategy::precise);
  EXPECT_EQ(rule("").max_time, 2s);
  EXPECT_EQ(rule("measure: {iterations: 4}").strategy, Strategy::fixed);
  EXPECT_EQ(rule("measure: {iterations: 4}").min_time, 0s);
  EXPECT_EQ(rule("measure: {threshold: 2%}").strategy, Strategy::stable);
  EXPECT_EQ(rule("preset: quick\nmeasure: {window: 4}").strategy, Strategy::fixed);

  Words warnings;
  read("measure: {strategy: Fixed, max_iterations: 0}\n" + one_entry, {}, &warnings);
  EXPECT_THAT(warnings,
              ElementsAre(HasSubstr(
                  "s:1:28: warning: the strategy fixed does not read \"max_iterations\"")));
  read("preset: quick\nmeasure: {strategy: stable}\n" + one_entry, {}, &warnings);
  EXPECT_THAT(warnings, ElementsAre());
}

TEST(Suites, PutAFlagOverAnEntryOverTheTopLevelOverThePreset) {
  const std::string text =
      "preset: thorough\nmeasure: {iterations: 7, min_time: 2s, rounds: 2}\nbackends: a\n"
      "benchmarks: [{workload: w, backends: b, measure: {iterations: 8}, warmup: {iterations: 1}}]";
  const Settings own = settings_of(text);
  EXPECT_EQ(own.method.stop.iterations, 8);
  EXPECT_EQ(own.method.stop.min_time, 2s);
  EXPECT_EQ(own.method.stop.max_time, 300s);
  EXPECT_EQ(own.method.warmup.min_time, 500ms);
  EXPECT_EQ(own.backends.at(0).text, "b");
  EXPECT_TRUE(own.track_memory);

  const Settings flagged =
      settings_of(text, {"quick", {"c"}, {}, {"measure.max_time=9s", "warmup=auto"}});
  EXPECT_EQ(flagged.method.stop.iterations, 10);
  EXPECT_EQ(flagged.method.stop.max_time, 9s);
  EXPECT_EQ(flagged.rounds, 2);
  EXPECT_EQ(flagged.backends.at(0).text, "c");
  EXPECT_TRUE(flagged.method.warmup.automatic);
  EXPECT_FALSE(flagged.track_memory);
}

TEST(Suites, PresetsAreAsDocumented) {
  const auto numbers = [](const std::string& preset) {
    const Method method = settings_of("preset: " + preset + "\n" + one_entry).method;
    return join({std::to_string(method.stop.iterations), std::to_string(method.warmup.iterations),
                 exact_time_text(method.warmup.min_time), exact_time_text(method.stop.min_time),
                 exact_time_text(method.stop.max_time)},
                " ");
  };
  EXPECT_EQ(numbers("standard"), "100 10 100ms 1s 1min");
  EXPECT_EQ(numbers("quick"), "10 3 10ms 100ms 5s");
  EXPECT_EQ(numbers("thorough"), "1000 50 500ms 5s 5min");
  EXPECT_EQ(numbers("CI"), "50 10 50ms 500ms 30s");
  const Suite ci = read("preset: ci\n" + one_entry);
  EXPECT_TRUE(ci.output.save);
  EXPECT_EQ(ci.output.formats.at(0).text, "json");
  EXPECT_EQ(ci.benchmarks.at(0).settings.rounds, 5);
}

}  // namespace
}  // namespace assay::host
