#include "host/monitor/profile.hpp"
#include "host/system/files.hpp"
#include "tests/cli/suites.hpp"

namespace assay::test {
namespace {

const std::string full = R"(name = "ночь_測定-1"
description = "Say \"hi\"\n\u001B[2J"
version = "2.1"
refresh_ms = 250
device_index = 3
backend = "simd"
load_intensity = 0.75
workload = "conv2d"
problem_size = 4096
threads = 7
deterministic = true
duration = "90min"
max_temperature_c = 85.5
devices = "0,2"

[metadata]
"a.b c" = "d"
rack = "7"
)";

class Profiles : public testing::Test {
 protected:
  Ended assay(const Words& arguments) const {
    return Program({assay_command(arguments),
                    "",
                    scratch_.path(),
                    {"XDG_CONFIG_HOME=" + scratch_.path("config"), "LC_ALL=C"}})
        .wait();
  }
  Ended import_text(const std::string& text) const {
    scratch_.write("in.toml", text);
    return assay({"profile", "import", "in.toml"});
  }

  Scratch scratch_;
};

TEST_F(Profiles, ComeBackWithTheValuesThatWereImported) {
  ASSERT_EQ(import_text(full).status, 0);
  EXPECT_EQ(assay({"profile", "show", "ночь_測定-1"}).out, full);
  EXPECT_EQ(read_file(scratch_.path("config/assay/profiles/ночь_測定-1.toml")), full);
  EXPECT_THAT(assay({"profile", "list"}).out,
              testing::AllOf(HasSubstr("ночь_測定-1"), Not(HasSubstr("\033"))));
}

TEST_F(Profiles, HaveDefaultsAndKeepTheirOtherKeysWhenOneIsSet) {
  ASSERT_EQ(assay({"profile", "save", "p", "--set", "metadata.rack=7"}).status, 0);
  ASSERT_EQ(assay({"profile", "save", "p", "--set", "refresh_ms=1Ki"}).status, 0);
  EXPECT_EQ(assay({"profile", "show", "p"}).out,
            "name = \"p\"\ndescription = \"\"\nversion = \"1.0\"\nrefresh_ms = 1024\ndevice_index "
            "= 0\nbackend = \"all\"\n"
            "load_intensity = 0.0\nworkload = \"gemm\"\nproblem_size = 1048576\nthreads = " +
                std::to_string(host::cpus_available()) +
                "\ndeterministic = false\n\n[metadata]\nrack = \"7\"\n");
  EXPECT_EQ(assay({"profile", "list", "--format", "json"}).json().list().at(0)["name"], "p");
  EXPECT_EQ(assay({"profile", "delete", "p"}).status, 0);
  EXPECT_EQ(assay({"profile", "delete", "p"}).status, 2);
  EXPECT_EQ(assay({"profile", "list", "--format", "json"}).out, "[]\n");
}

TEST_F(Profiles, AreReadAsEditorsSaveThemWithTheIntensityClamped) {
  const Ended ended = import_text(
      "\xef\xbb\xbfname = 'w' # mine\r\nbackend = \"CUDA\"\r\nthreads = \"2\"\r\nload_intensity = "
      "3\r\n");
  EXPECT_THAT(
      ended.err,
      HasSubstr(
          "in.toml:4:18: warning: load_intensity is a share from 0 to 1, so 3 is taken as 1"));
  EXPECT_THAT(assay({"profile", "show", "w"}).out,
              testing::AllOf(HasSubstr("\"cuda\""), HasSubstr("threads = 2\n"),
                             HasSubstr("load_intensity = 1.0\n")));
}

TEST_F(Profiles, ThatAreBadGetTheirLineKeyAndRuleAndHarmNoStoredOne) {
  ASSERT_EQ(assay({"profile", "save", "p", "--set", "threads=5"}).status, 0);
  const std::string stored = assay({"profile", "show", "p"}).out;
  const std::vector<std::pair<std::string, std::string>> faults{
      {"threads = 0", "in.toml:2:11: threads: it must be at least 1"},
      {"refresh_ms = 1.5", "in.toml:2:14: refresh_ms: "},
      {"workload = \"gem\"",
       R"(in.toml:2:12: workload: unknown workload "gem"; did you mean "gemm"?)"},
      {"backnd = \"all\"", R"(unknown key "backnd"; did you mean "backend"?)"},
      {"load_intensity = nan", "in.toml:2:18: load_intensity: "},
      {"problem_size = [1]", "problem_size: expected a single value"},
      {"[metadata]\nrack = 7", "in.toml:3:8: metadata.rack: expected a string"},
      {"duration = 60", "in.toml:2:12: duration: "},
      {"max_temperature_c = 0", "max_temperature_c: it is in degrees Celsius"},
      {"devices = [0, 1]", R"(devices: expected a string, such as "all" or "0,1")"},
      {"name = \"q\"", "in.toml:2:"},
      {"threads = 6", "--force replaces it"}};
  for (const auto& [line, fault] : faults) {
    const Ended ended = import_text("name = \"p\"\n" + line + "\n");
    EXPECT_EQ(ended.status, 2);
    EXPECT_THAT(ended.err, HasSubstr(fault));
  }
  EXPECT_THAT(import_text("threads = 1\n").err, HasSubstr("in.toml:1:1: name: it is required"));
  EXPECT_EQ(assay({"profile", "save", "p", "--set", "threads=3", "--set", "backend=none"}).status,
            2);
  EXPECT_EQ(assay({"profile", "show", "p"}).out, stored);
}

TEST_F(Profiles, SayWhereASlipWouldChangeTheirMeaning) {
  EXPECT_THAT(import_text("name = \"p\"\nproblem_size = 1.000\n").err,
              HasSubstr(":2:16: problem_size: \"1.000\" is ambiguous"));
  EXPECT_THAT(import_text("name = \"p\nthreads = 1\n").err,
              HasSubstr("quote on this line is not closed"));
  EXPECT_THAT(import_text("name = \"p\"\n[metadata]\nbackend = \"cpu\"\n").err,
              HasSubstr(":3:1: warning: backend is only metadata"));
}

TEST_F(Profiles, HaveNamesOfLettersOfAnyScriptThatLeadNowhereElse) {
  std::string longest;
  for (int letter = 0; letter < 64; ++letter) longest += "\U00020000";
  for (const std::string& name : Words{"_x", "हिन्दी", "a٣", longest}) {
    EXPECT_EQ(assay({"profile", "save", name}).status, 0) << name;
    EXPECT_THAT(assay({"profile", "show", name}).out, HasSubstr(name));
    EXPECT_THAT(assay({"profile", "list"}).out, HasSubstr(name));
  }
  for (const std::string& name :
       Words{"1a", "٣a", "-a", "a b", "../a", "a.b", "a\xff", "a\U0001F600", longest + "a"}) {
    EXPECT_EQ(assay({"profile", "save", "--", name}).status, 2) << name;
    EXPECT_EQ(assay({"profile", "delete", "--", name}).status, 2) << name;
  }
}

TEST_F(Profiles, DriveALoadByNameOrAsAFile) {
  ASSERT_EQ(import_text("name = 'p'\nbackend = 'simd'\nworkload = 'elementwise'\nproblem_size = "
                        "777\nthreads = 1\nload_intensity = 0.5\nmetadata = {rack = '7'}")
                .status,
            0);
  for (const char* profile : {"p", "in.toml"}) {
    const Ended ended =
        assay({"load", "--profile", profile, "--duration", "200ms", "--format", "json"});
    EXPECT_EQ(ended.result("tuned")["params"]["n"], 777);
    EXPECT_EQ(ended.result("tuned")["method"]["threads"], 1);
    EXPECT_EQ(ended.json()["run"]["metadata"]["rack"], "7");
  }
  EXPECT_THAT(assay({"load", "--profile", "pp"}).err, HasSubstr(R"(did you mean "p"?)"));
}

TEST_F(Profiles, HoldAWholeBurnInWhichOptionsOverride) {
  scratch_.write("burn.toml",
                 "name = 'burn'\nbackend = 'toy'\nworkload = 'tick'\nproblem_size = 500\n"
                 "duration = '150ms'\nmax_temperature_c = 85\ndevices = 'all'\n");
  Words load{"load",     "--profile", "burn.toml", "--plugin-path", hostile_plugins(),
             "--format", "json"};
  const Value whole = assay(load).json();
  EXPECT_EQ(whole["run"]["load"]["duration_ns"], 150'000'000);
  EXPECT_EQ(whole["run"]["load"]["max_temperature_c"].real(), 85);
  EXPECT_GT(whole["results"].list().size(), 1U);

  load.insert(load.end(), {"--set", "device_index=0"});
  EXPECT_THAT(each_of(assay(load).json()["results"], "id"), ElementsAre(HasSubstr("/toy:0/")));

  load.insert(load.end(), {"--duration", "100ms", "--max-temperature", "70", "--device", "1"});
  const Value part = assay(load).json();
  EXPECT_EQ(part["run"]["load"]["duration_ns"], 100'000'000);
  EXPECT_EQ(part["run"]["load"]["max_temperature_c"].real(), 70);
  EXPECT_THAT(each_of(part["results"], "id"), ElementsAre(HasSubstr("/toy:1/")));
}

TEST_F(Profiles, ThatAreNewLoadTheDevicesInFull) {
  ASSERT_EQ(
      assay({"profile", "save", "p", "--set", "backend=cpu", "--set", "problem_size=64"}).status,
      0);
  Words load{"load", "--profile", "p", "--duration", "200ms", "--format", "json"};
  EXPECT_EQ(assay(load).result("tuned")["method"]["intensity"].real(), 1);
  load.insert(load.end(), {"--set", "load_intensity=0"});
  const Ended resting = assay(load);
  EXPECT_EQ(resting.result("tuned")["method"]["intensity"].real(), 0);
  EXPECT_THAT(resting.err, HasSubstr("are not tested"));
}

TEST_F(Profiles, KeepTheirCommentsAndLayoutWhenTheyAreImportedOrSaved) {
  const std::string head = "# für Rack 7\nname = 'p'\n";
  // What follows the head, a --set, and what follows the head then.
  const std::vector<std::array<std::string, 3>> edits{
      {"threads   = 2  # of 64\n", "threads=3", "threads   = 3  # of 64\n"},
      {"description = 'größer' # é\n", "description=a#b", "description = \"a#b\" # é\n"},
      {"description = '''\na\nb''' # c\n", "description=d", "description = \"d\" # c\n"},
      {"load_intensity = 0.50 # kept\n# end", "deterministic=true",
       "load_intensity = 0.50 # kept\ndeterministic = true\n# end\n"},
      {"# where\n[metadata] # m\na = '1' # x\n", "refresh_ms=7",
       "refresh_ms = 7\n# where\n[metadata] # m\na = '1' # x\n"},
      {"[metadata]\na = '1' # x\n", "metadata.b c=2", "[metadata]\na = '1' # x\n\"b c\" = \"2\"\n"},
      {"metadata = {'é' = '1', a = '1'} # x\n", "metadata.a=2",
       "metadata = {'é' = '1', a = \"2\"} # x\n"},
      {"metadata = {a = '1'} # x\n", "metadata.b=2", "metadata = {b = \"2\", a = '1'} # x\n"},
      {"metadata.a = '1' # x\n", "metadata.b=2", "metadata.a = '1' # x\nmetadata.b = \"2\"\n"},
      {"# none\n", "metadata.b=2", "# none\n\n[metadata]\nb = \"2\"\n"}};
  for (const auto& [before, assignment, after] : edits) {
    scratch_.write("in.toml", head + before);
    ASSERT_EQ(assay({"profile", "import", "in.toml", "--force"}).status, 0);
    EXPECT_EQ(assay({"profile", "import", "in.toml"}).status, 0);
    EXPECT_EQ(assay({"profile", "save", "p", "--set", assignment}).status, 0);
    EXPECT_EQ(read_file(scratch_.path("config/assay/profiles/p.toml")), head + after);
  }
}

}  // namespace
}  // namespace assay::test
