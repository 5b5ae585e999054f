// Streams of events, and what a bundled reporter makes of them.
#pragma once

#include <cstdlib>
#include <fstream>

#include <gmock/gmock.h>

#include <assay/text.hpp>

#include "host/registry/loader.hpp"
#include "host/results/serial.hpp"
#include "host/system/files.hpp"
#include "host/worker/open_report.hpp"
#include "tests/support/printing.hpp"
#include "tests/support/program.hpp"
#include "tests/support/rig.hpp"

namespace assay::test {

using testing::HasSubstr;
using testing::Not;

/// Each event is a list of its name and its data.
using Events = Value::List;

inline Value event(const char* name, const Value& data = Value::Map{}) {
  return Value::List{name, data};
}

inline Value parsed(const std::string& json) { return host::from_json(json); }

inline Events stream(const std::string& kind) {
  return parsed(read_file(FIXTURES "/streams/" + kind + ".json")).list();
}

inline std::string report(const std::string& reporter, const Events& events,
                          const Value& options = {}, uint64_t flags = 0) {
  const auto& plugin = host::load_plugin(build_folder() + "/lib/assay/plugins/" + reporter + ".so");
  host::OpenReport open(plugin.reporters.at(0), events.at(0).list().at(0).text(), options, flags);
  Words packed;
  for (const Value& each : events)
    packed.push_back(host::packed_event(each.list().at(0).text(), each.list().at(1)));
  const std::string text = open.send(packed);
  return text + open.close();
}

/// With ASSAY_RENEW_SNAPSHOTS set it also rewrites one that differs, for `git diff` to show.
inline void expect_snapshot(const std::string& name, const std::string& text) {
  const std::string path = FIXTURES "/snapshots/" + name;
  EXPECT_EQ(text, read_file(path));
  if (std::getenv("ASSAY_RENEW_SNAPSHOTS") != nullptr) std::ofstream(path) << text;
}

inline Value option(const char* name, const Value& value) { return Value::Map{{name, value}}; }

/// Changes a key of the stream's first event.
inline Events with(Events events, const char* key, const Value& value) {
  Value head = events.at(0).list().at(1);
  head.set(key, value);
  events[0] = event(events[0].list()[0].text().c_str(), head);
  return events;
}

/// A run with no case, on a machine that the suite does not accept.
inline Events unfit_run(const std::string& reason) {
  const Value unmet = Value::Map{{"key", "count"}, {"reason", reason}};
  return with({stream("run").front(), event("run_end")}, "unmet", Value::List(1, unmet));
}

/// Texts that one format or another would take for more than text.
inline Words awkward_texts() {
  return {"\"'\\",
          "a\nb\r\n\n# c\n| d |\n```\n<b>",
          "\033]0;x\a\033[2J",
          "\xff\xc0\x80\xed\xa0\x80\xef\xbf\xbf\xe2\x80\xae",
          "\x7f\xc2\x9b\x32J\xc2\x85\xe2\x80\xa8\xf0\x9f\x92\xa5\xe6\xbc",
          "<script>&amp;]]><!--",
          "=1+1",
          " @name #12 :tada: www. www.example.com https://example.com a@example.com 1234567",
          "[x](y) ![x](y) *x* _x_ ~~x~~ $x$",
          "`",
          "`@a *b*` c `` `d` `e",
          "a `` b ``` c" + std::string(100, '`'),
          R"(a|b\|c\\|d\)",
          "1. a;b,c\td",
          "- " + std::string(300, 'w')};
}

/// With `text` for every text but the words that the host chooses, and among the keys of users.
inline Value infused(const Value& value, const std::string& text, const std::string& key = "") {
  if (value.is_text()) return key == "status" || key == "verdict" ? value : Value(text);
  if (value.type() == ASSAY_VALUE_LIST) {
    Value::List items;
    for (const Value& item : value.list()) items.push_back(infused(item, text));
    return items;
  }
  if (value.type() != ASSAY_VALUE_MAP) return value;
  Value map = Value::Map{};
  for (const auto& [name, member] : value.map()) map.set(name, infused(member, text, name));
  if (key == "params" || key == "knobs" || key == "metrics") map.set(text, 1);
  return map;
}

inline Events stream_of(const std::string& kind, const std::string& text) {
  Events events = stream(kind);
  for (Value& each : events) each = Value::List{each.list()[0], infused(each.list()[1], text)};
  return events;
}

/// The document that a stream of a comparison or a fleet is made of.
inline Value document_of(const Events& events, const char* list) {
  Value::List items;
  for (size_t index = 1; index + 1 < events.size(); ++index)
    items.push_back(events[index].list()[1]);
  Value document = events.front().list()[1];
  document.set(list, items);
  return document;
}

/// Valid UTF-8, with no control characters but those that lay out lines.
inline bool is_sanitized(std::string text) {
  std::erase_if(text, [](char each) { return each == '\n' || each == '\t'; });
  return printable(text) == text;
}

inline size_t occurrences(const std::string& text, const std::string& part) {
  size_t count = 0;
  for (size_t at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) ++count;
  return count;
}

/// What another program prints when it is given `input`. It must succeed.
inline std::string read_by(const Words& command, const std::string& input = "") {
  const Ended ended = Program({command, input}).wait();
  EXPECT_EQ(ended.status, 0) << command[0] << ": " << ended.out << ended.err << input;
  return ended.out;
}

/// The run of the fixture twice over, as `assay report A B` gives it.
inline Events side_by_side() {
  const Events one = stream("run");
  Value::List runs{one[0].list()[1], one[0].list()[1]};
  runs[0].set("label", "monday");
  runs[1].set("label", "friday");
  runs[1].set("complete", false);
  Events both;
  for (const Value& each : with(one, "runs", runs)) {
    if (each.list()[0] == "solution") continue;
    if (each.list()[0] != "result") {
      both.push_back(each);
      continue;
    }
    for (const Value& run : runs) {
      Value result = each.list()[1];
      result.set("run", run["label"]);
      both.push_back(event("solution", option("label", run["label"].text() + ": x")));
      both.push_back(event("result", result));
    }
  }
  return both;
}

}  // namespace assay::test
