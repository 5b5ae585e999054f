// A saved run is refused as input, or shows a time only for a case that is right, and its results
// read back as themselves.
#include <cmath>

#include "host/report/saved_run.hpp"
#include "host/results/serial.hpp"
#include "host/suite/diagnostics.hpp"
#include "host/system/files.hpp"
#include "tests/fuzz/targets.hpp"

namespace assay::fuzz {
namespace {

using namespace host;

void check_result(const Result& result) {
  const Status status = result.found.status;
  require(result.time.has_value() == (status == Status::ok || status == Status::missed),
          "its time does not go with its status");
  require(!result.time || (std::isfinite(result.time->median) && result.time->median > 0),
          "its median is no time");
  const std::string document = to_json(result_document(result));
  require(to_json(result_document(result_from_document(from_json(document)))) == document,
          "it changes when it is read again: " + document);
}

bool check_journal(std::string_view bytes) {
  const Descriptor file = memory_file("a saved run");
  write_all(file.get(), bytes, "cannot keep it");
  RunResults results;
  try {
    results = load_run("/proc/self/fd/" + std::to_string(file.get()));
  } catch (const InputError&) {
    return false;
  }
  for (const Contest& contest : results.contests) std::ranges::for_each(contest, check_result);
  return true;
}

/// Short ones, as a change to a long one seldom meets what matters.
Words journal_seeds() {
  const std::string folder = SOURCE_FOLDER "/tests/stored/0.1.0/fleet/node01";
  const Words lines = split(read_file(folder + "/journal.jsonl"), '\n');
  Words texts;
  for (size_t line = 1; line + 1 < lines.size(); ++line)
    texts.push_back(lines.front() + "\n" + lines[line] + "\n" + lines[line + 1] + "\n");
  const Value whole = from_json(read_file(folder + "/results.json"));
  for (const Value& result : whole["results"].list()) {
    Value part = whole;
    part.set("results", Value::List{result});
    texts.push_back(to_json(part));
  }
  return texts;
}

}  // namespace

const Target journal{check_journal, journal_seeds};

}  // namespace assay::fuzz
