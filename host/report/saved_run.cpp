#include "host/report/saved_run.hpp"

#include <algorithm>
#include <unordered_map>

#include <fcntl.h>
#include <unistd.h>

#include "host/analysis/analysis.hpp"
#include "host/analysis/standings.hpp"
#include "host/report/google_benchmark.hpp"
#include "host/report/json_lint.hpp"
#include "host/report/nvbench.hpp"
#include "host/results/serial.hpp"
#include "host/run/folder.hpp"
#include "host/suite/encoding.hpp"
#include "host/system/files.hpp"
#include "host/system/gzip.hpp"

namespace assay::host {
namespace {

std::string file_of(const std::string& path) {
  if (!is_folder(path)) return path;
  const RunFolder folder{path};
  return exists(folder.journal()) ? folder.journal() : folder.results();
}

/// A pipe is copied, so that its start can be read twice.
Descriptor open_seekable(const std::string& file) {
  Descriptor opened(file == "-" ? dup(STDIN_FILENO) : open(file.c_str(), O_RDONLY | O_CLOEXEC),
                    "cannot read it");
  if (lseek(opened.get(), 0, SEEK_CUR) == 0) return opened;
  Descriptor copy = memory_file("assay run");
  for (std::string part; read_some(opened.get(), part, "cannot read it") > 0; part.clear()) {
    write_all(copy.get(), part, "cannot keep it");
  }
  lseek(copy.get(), 0, SEEK_SET);
  return copy;
}

/// Windows PowerShell's `>` writes UTF-16.
Descriptor as_utf8(Descriptor opened, const std::string& file) {
  std::string start(2, ' ');
  if (pread(opened.get(), start.data(), start.size(), 0) < 0 || !is_utf16(start)) return opened;
  Descriptor copy = memory_file("assay run");
  write_all(copy.get(), plain_text(read_to_end(opened.get(), "it"), Position::of(file)),
            "cannot keep it");
  lseek(copy.get(), 0, SEEK_SET);
  return copy;
}

std::string first_key(const Descriptor& file) {
  std::string start(64, ' ');
  if (pread(file.get(), start.data(), start.size(), 0) <= 0) throw Failed("it is empty");
  const Words parts = split(start, '"');
  return parts.size() > 2 ? parts[1] : "";
}

RunResults import_run(const Value& document, const std::string& name, bool may_import) {
  const bool from_nvbench = is_nvbench(document);
  if (!may_import) {
    throw Failed(std::string("it is ") + (from_nvbench ? "nvbench" : "Google Benchmark") +
                 "'s JSON, which only `assay compare` reads");
  }
  return from_nvbench ? read_nvbench(document, name) : read_google_benchmark(document, name);
}

RunResults read_document(const std::string& text, const std::string& name, bool may_import) {
  RunResults results;
  std::unordered_map<std::string, size_t> places;
  std::optional<std::string> unread;  // Said only after the format, which may explain it.
  const Value rest = from_json(text, "results", [&](const Value& document) {
    try {
      Result result = result_from_document(document);
      const size_t place =
          places.emplace(result.about.contest(), results.contests.size()).first->second;
      if (place == results.contests.size()) results.contests.emplace_back();
      results.contests[place].push_back(std::move(result));
    } catch (const std::exception& fault) {
      if (!unread) unread = std::string("a result is not as it was written: ") + fault.what();
    }
  });
  const bool is_map = rest.type() == ASSAY_VALUE_MAP;
  if (is_map && rest.has("benchmarks")) return import_run(rest, name, may_import);
  if (!is_map || !rest.has("results")) throw Failed("it holds no results");
  require_format(rest["format"], results_format);
  if (unread) throw Failed(*unread);
  // A script may have put them in another order. Rank -1 comes last.
  for (Contest& contest : results.contests) {
    std::ranges::stable_sort(contest, {},
                             [](const Result& each) { return static_cast<uint64_t>(each.rank); });
  }
  results.run = read_run_header(rest["run"]);
  for (Contest& contest : results.contests) {  // The key `standing` is optional.
    if (!contest.front().standing) add_standings(contest, results.run);
  }
  return results;
}

RunResults load(const std::string& path, bool may_import) {
  const std::string file = file_of(path);
  if (is_folder(path) && !exists(file))
    throw InputError(Position::of(path), "this folder holds no run");
  try {
    return read_saved_run(open_saved(file), file, may_import);
  } catch (const std::exception& fault) {
    throw InputError(
        Position::of(file),
        std::string("this cannot be read as an assay results file or journal: ") + fault.what());
  }
}

}  // namespace

Descriptor open_saved(const std::string& file) {
  return as_utf8(gunzipped(open_seekable(file)), file);
}

RunResults read_saved_run(const Descriptor& opened, const std::string& file, bool may_import) {
  if (first_key(opened) != "record")
    return read_document(lint_json(read_to_end(opened.get(), "it")), stem_of(file), may_import);
  RecordedRun recorded = read_journal(opened.get(), "the journal");
  if (!recorded.run) throw Failed("it does not say what was run, and where");
  return analyse(std::move(recorded));
}

RunResults load_run(const std::string& path) { return load(path, false); }
RunResults load_for_comparing(const std::string& path) { return load(path, true); }

Words files_of_runs(const Words& paths) {
  Words files;
  for (const std::string& path : paths) files.push_back(file_of(path));
  return files;
}

}  // namespace assay::host
