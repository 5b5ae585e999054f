#include "host/results/journal.hpp"

#include <map>

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <assay/error.hpp>

#include "host/measure/statistics.hpp"
#include "host/results/serial.hpp"
#include "host/system/files.hpp"
#include "host/system/record.hpp"

namespace assay::host {

enum class LineKind { run, round, ceiling, search, resumed, end };
constexpr std::array<std::string_view, 6> names_of(LineKind /*type*/) {
  return {"run", "round", "ceiling", "search", "resumed", "end"};
}

/// It has the members that go with its kind, as schemas/journal.schema.json says.
struct JournalLine {
  LineKind kind{};
  Value format{};
  Value run{};  ///< It is read only once the format is known.
  std::optional<Case> about{};
  std::optional<Round> round{};
  std::optional<MeasuredCeiling> ceiling{};
  std::optional<SearchRecord> search{};
  std::optional<std::string> started{};
  std::optional<std::string> finished{};

  static void fields(auto& self, auto&& field) {
    field("record", self.kind);
    field("format", self.format);
    field("run", self.run);
    field("case", self.about);
    field("round", self.round);
    field("ceiling", self.ceiling);
    field("search", self.search);
    field("started", self.started);
    field("finished", self.finished);
  }
};

namespace {

class Replay {
 public:
  void take(const Value& record) {
    const auto kind = enum_named<LineKind>(record["record"].text());
    if (kind != LineKind::run && !recorded_.run) throw Failed("it is not the start of a run");
    if (!kind) return;  // A later version may add kinds.
    auto line = from_value<JournalLine>(record);
    switch (*kind) {
      case LineKind::run: return begin(line);
      case LineKind::round: return add(take_part(line.about), take_part(line.round));
      case LineKind::ceiling: return recorded_.ceilings.push_back(take_part(line.ceiling));
      case LineKind::search: return recorded_.searches.push_back(take_part(line.search));
      case LineKind::resumed:
        recorded_.run->resumed.push_back(take_part(line.started));
        recorded_.complete = has_hole_ = false;
        return;
      case LineKind::end: recorded_.complete = !has_hole_;
    }
  }

  /// Lines are lost here, so the run is not complete until it has been resumed.
  void pass_hole() { has_hole_ = true; }

  RecordedRun finish() {
    recorded_.cases.reserve(cases_.size());
    while (!cases_.empty())
      recorded_.cases.push_back(std::move(cases_.extract(cases_.begin()).mapped()));
    return std::move(recorded_);
  }

 private:
  template <class Part>
  static Part take_part(std::optional<Part>& part) {
    if (!part) throw Failed("it lacks a key that its kind of record has");
    return std::move(*part);
  }

  void begin(const JournalLine& line) {
    if (recorded_.run)
      throw Failed("a second run starts here; keep each in a file of its own, and name them all");
    require_format(line.format, journal_format);
    recorded_.run = read_run_header(line.run);
  }

  void add(Case about, Round round) {
    if (about.problem.empty()) throw Failed("its case lacks a problem");
    if (round.status == Status::ok && (round.samples_ns.empty() || median(round.samples_ns) <= 0))
      throw Failed("a round that is ok has no time");
    RecordedCase& recorded = cases_[about.index];
    if (recorded.rounds.empty()) {
      recorded.about = std::move(about);
    } else if (about.id != recorded.about.id) {
      throw Failed("it has the place of " + recorded.about.id + ", but is another case");
    }
    recorded.rounds.push_back(std::move(round));
  }

  RecordedRun recorded_;
  std::map<uint64_t, RecordedCase> cases_;
  bool has_hole_ = false;
};

}  // namespace

Journal::Journal() : name_("the journal"), file_(memory_file("assay journal")) {}

Journal::Journal(const std::string& path, bool resumes)
    : name_(path),
      file_(open(path.c_str(), O_RDWR | O_APPEND | O_CLOEXEC | (resumes ? 0 : O_CREAT | O_EXCL),
                 0666),
            "cannot write " + path) {
  // A file system that has no locks is no reason to refuse.
  if (flock(file_.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    throw Failed("another assay is writing " + path + "; wait for it to end");
  }
  if (resumes) {
    require_own();
    drop_cut_line();
  }
  sync_folder(folder_of(path));
}

void Journal::require_own() const {
  constexpr std::string_view opening = R"({"record":"run",)";
  std::string start(opening.size(), '\0');
  if (pread(file_.get(), start.data(), start.size(), 0) < 0) fail_system("cannot read " + name_);
  start.erase(start.find_last_not_of('\0') + 1);
  if (!opening.starts_with(start))
    throw Failed(name_ + " is not as assay wrote it, so it cannot be resumed; name another folder");
}

void Journal::drop_cut_line() {
  off_t end = lseek(file_.get(), 0, SEEK_END);
  for (char last = 0; end > 0 && pread(file_.get(), &last, 1, end - 1) == 1 && last != '\n';) --end;
  if (ftruncate(file_.get(), end) != 0) fail_system("cannot write " + name_);
}

void Journal::begin(const RunHeader& run) {
  append({.kind = LineKind::run, .format = journal_format, .run = to_value(run)});
  sync();
}

void Journal::resume() { append({.kind = LineKind::resumed, .started = utc_now()}); }

void Journal::add(const Case& about, const Round& round) {
  append({.kind = LineKind::round, .about = about, .round = round});
  if (is_fault(round.status)) sync();  // The device may be about to take its machine down.
}

void Journal::add(const MeasuredCeiling& ceiling) {
  append({.kind = LineKind::ceiling, .ceiling = ceiling});
}

void Journal::add(const SearchRecord& search) {
  append({.kind = LineKind::search, .search = search});
}

void Journal::end() {
  append({.kind = LineKind::end, .finished = utc_now()});
  sync();
}

void Journal::sync() {
  if (fdatasync(file_.get()) != 0) fail_system("cannot write " + name_);
  synced_ = Clock::now();
}

void Journal::append(const JournalLine& line) {
  write_all(file_.get(), to_json(to_value(line)) + "\n", "cannot write " + name_);
  if (Clock::now() - synced_ > std::chrono::seconds(1)) sync();
}

RecordedRun read_journal(int descriptor, const std::string& name) {
  const std::string what = "cannot read " + name;
  if (lseek(descriptor, 0, SEEK_SET) != 0) fail_system(what);
  Replay replay;
  std::string pending;
  uint64_t line = 0;
  for (size_t searched = 0; read_some(descriptor, pending, what) > 0; searched = pending.size()) {
    size_t start = 0;
    for (size_t end = pending.find('\n', searched); end != std::string::npos;
         start = end + 1, end = pending.find('\n', start)) {
      ++line;
      const std::string_view text = std::string_view(pending).substr(start, end - start);
      try {
        if (trim(text).empty()) continue;
        // After a power cut, blocks that never reached the disk read as zeros.
        text.find('\0') != std::string_view::npos ? replay.pass_hole()
                                                  : replay.take(from_json(text));
      } catch (const std::exception& fault) {
        throw Failed(what + ": line " + std::to_string(line) + ": " + fault.what());
      }
    }
    pending.erase(0, start);
  }
  return replay.finish();
}

}  // namespace assay::host
