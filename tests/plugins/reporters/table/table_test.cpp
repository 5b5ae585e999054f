#include <gmock/gmock.h>

#include <assay/text.hpp>

#include "host/registry/loader.hpp"
#include "host/results/serial.hpp"
#include "host/system/files.hpp"
#include "host/worker/open_report.hpp"
#include "tests/support/rig.hpp"

namespace assay::test {
namespace {

using testing::HasSubstr;

Value::List events() { return host::from_json(host::read_file(FIXTURES "/events.json")).list(); }

std::string report(const std::string& reporter, const Value::List& stream, uint64_t flags = 0) {
  const auto& plugin = host::load_plugin(build_folder() + "/lib/assay/plugins/" + reporter + ".so");
  host::OpenReport open(plugin.reporters.at(0), "run", {}, flags);
  std::string text = open.send(stream);
  return text + open.close();
}

/// The stream, with a suite's name that tries everything.
Value::List with_name(const std::string& name) {
  Value::List stream = events();
  Value run = stream[0].list()[1];
  run.set("suite", name);
  stream[0] = Value::List{"run", run};
  return stream;
}

TEST(Table, MatchesItsSnapshot) {
  EXPECT_EQ(report("table", events()), host::read_file(FIXTURES "/table.txt"));
}

TEST(Table, UsesColourAndUnicodeOnlyWhereTheyAreWanted) {
  const std::string rich = report("table", events(), ASSAY_OUTPUT_COLOUR | ASSAY_OUTPUT_UNICODE);
  EXPECT_THAT(rich, HasSubstr("\033[31mwrong\033[0m"));
  EXPECT_THAT(rich, HasSubstr("6.40 \u00b5s"));
}

TEST(Table, Fits100ColumnsAndShowsAnyNameAsText) {
  const std::string table = report("table", with_name("\033]0;\a\xff\r" + std::string(300, 'w')));
  EXPECT_THAT(table, HasSubstr(R"(\x1b]0;\x07\xff\x0d)"));
  for (const std::string& line : split(table, '\n')) EXPECT_LE(text_width(line), 100) << line;
}

TEST(Json, IsOneDocumentWithEveryResultWhateverTheNames) {
  const Value document = host::from_json(report("json", with_name("\"\\\n\033\xff")));
  EXPECT_TRUE(document["format"] == 1);
  EXPECT_EQ(document["run"]["suite"].text(), "\"\\\n\033\ufffd");
  ASSERT_EQ(document["results"].list().size(), 5);
  EXPECT_TRUE(document["results"].list()[0] == events()[2].list()[1]);
}

}  // namespace
}  // namespace assay::test
