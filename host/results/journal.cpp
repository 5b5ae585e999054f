#include "host/results/journal.hpp"

#include <map>

#include <fcntl.h>
#include <unistd.h>

#include <assay/error.hpp>

#include "host/results/serial.hpp"
#include "host/system/record.hpp"

namespace assay::host {
namespace {

class Replay {
 public:
  void take(const Value& record) {
    const std::string& kind = record["record"].text();
    if (kind == "run") {
      if (record["format"].count() > journal_format) throw Failed("a newer assay wrote it");
      recorded_.run = record["run"];
    } else if (kind == "round") {
      RecordedCase& recorded = cases_[record["case"]["index"].count()];
      if (recorded.rounds.empty()) recorded.about = from_value<Case>(record["case"]);
      recorded.rounds.push_back(from_value<Round>(record["round"]));
    } else if (kind == "ceiling") {
      recorded_.ceilings.push_back(from_value<MeasuredCeiling>(record["ceiling"]));
    } else if (kind == "end") {
      recorded_.complete = true;
    }
  }

  RecordedRun finish() {
    recorded_.cases.reserve(cases_.size());
    while (!cases_.empty())
      recorded_.cases.push_back(std::move(cases_.extract(cases_.begin()).mapped()));
    return std::move(recorded_);
  }

 private:
  RecordedRun recorded_;
  std::map<uint64_t, RecordedCase> cases_;
};

}  // namespace

Journal::Journal() : name_("the journal"), file_(memory_file("assay journal")) {}

Journal::Journal(const std::string& path)
    : name_(path),
      file_(open(path.c_str(), O_RDWR | O_CREAT | O_EXCL | O_APPEND | O_CLOEXEC, 0666),
            "cannot write " + path) {}

void Journal::begin(const Value& run) {
  append(Value::Map{{"record", "run"}, {"format", journal_format}, {"run", run}});
}

void Journal::add(const Case& about, const Round& round) {
  Value record = Value::Map{{"record", "round"}};
  record.set("case", to_value(about));
  record.set("round", to_value(round));
  append(record);
}

void Journal::add(const MeasuredCeiling& ceiling) {
  append(Value::Map{{"record", "ceiling"}, {"ceiling", to_value(ceiling)}});
}

void Journal::end() { append(Value::Map{{"record", "end"}, {"finished", utc_now()}}); }

void Journal::sync() {
  if (fdatasync(file_.get()) != 0) fail_system("cannot write " + name_);
  synced_ = Clock::now();
}

void Journal::append(const Value& record) {
  write_all(file_.get(), to_json(record) + "\n", "cannot write " + name_);
  if (Clock::now() - synced_ > std::chrono::seconds(1)) sync();
}

RecordedRun Journal::read() const {
  const std::string what = "cannot read " + name_;
  if (lseek(file_.get(), 0, SEEK_SET) != 0) fail_system(what);
  Replay replay;
  std::string pending;
  uint64_t line = 0;
  for (size_t searched = 0; read_some(file_.get(), pending, what) > 0; searched = pending.size()) {
    size_t start = 0;
    for (size_t end = pending.find('\n', searched); end != std::string::npos;
         start = end + 1, end = pending.find('\n', start)) {
      ++line;
      try {
        replay.take(from_json(std::string_view(pending).substr(start, end - start)));
      } catch (const std::exception& fault) {
        throw Failed(what + ": line " + std::to_string(line) + ": " + fault.what());
      }
    }
    pending.erase(0, start);
  }
  return replay.finish();
}

}  // namespace assay::host
