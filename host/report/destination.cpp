#include "host/report/destination.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <assay/error.hpp>
#include <assay/reporter.h>

#include "host/run/folder.hpp"
#include "host/system/input_files.hpp"
#include "host/system/terminal.hpp"

namespace assay::host {
namespace {

bool is_stream(const std::string& path) {
  if (path.empty() || path.starts_with("/dev/fd/") || path.starts_with("/dev/std")) return true;
  struct stat about {};
  return stat(path.c_str(), &about) == 0 && !S_ISREG(about.st_mode);
}

/// The first two quoted words of a file, such as "format run", which tell assay's documents apart.
std::string leading_words(const std::string& path) {
  if (access(path.c_str(), R_OK) != 0) return "";
  Words parts = split(read_file(path, 1).substr(0, 64), '"');
  parts.resize(4);
  return parts[1] + " " + parts[3];
}

/// No reporter writes these, and none can be made again without measuring. Null for any other file.
const char* record_at(const std::string& path) {
  if (!exists(path)) return nullptr;
  const std::string name = name_in(real_path(path));
  const std::string words = leading_words(path);
  if (name == "journal.jsonl" || words == "record run") return "the journal of a run";
  if (words == "format records") return "a tuning record";
  return name == "roster.json" && words.starts_with("format ") ? "the roster of a fleet" : nullptr;
}

void require_replaceable(const std::string& path) {
  if (const char* role = input_role_of(path))
    throw Failed(path + " is " + role + " that this command reads; give the report another path");
  if (const char* record = record_at(path))
    throw Failed(path + " is " + record + "; give the report another path");
}

/// Beside a journal, a results.json may only be written again from that journal. Without one, it
/// may be an earlier `--format json:results.json`, so the results of any run may replace it.
void require_no_other_results(const ReportRequest& report, const std::string& own_journal) {
  if (is_stream(report.path)) return;
  const std::string file = real_path(report.path);
  const RunFolder folder{folder_of(file)};
  if (name_in(file) != name_in(folder.results())) return;
  const bool is_own = !own_journal.empty() && real_path(own_journal) == real_path(folder.journal());
  const bool may_replace = exists(folder.journal())
                               ? report.is_results_document && is_own
                               : report.is_results_document || leading_words(file) != "format run";
  if (!may_replace)
    throw Failed(report.path + " holds the results of a saved run; give the report another path");
}

}  // namespace

Destination::Destination(std::string path) : path_(std::move(path)) {
  if (is_stream(path_)) {
    spool_ = memory_file("assay report");
  } else {
    require_replaceable(path_);
    file_.emplace(path_);
  }
}

std::string Destination::what() const {
  return "cannot write " + (path_.empty() ? "to standard output" : path_);
}

uint64_t Destination::flags() const {
  return (path_.empty() && wants_colour(STDOUT_FILENO) ? ASSAY_OUTPUT_COLOUR : 0) |
         (wants_unicode() ? ASSAY_OUTPUT_UNICODE : 0);
}

void Destination::write(std::string_view data) const {
  write_all(file_ ? file_->descriptor() : spool_.get(), data, what());
}

void Destination::commit() {
  if (file_) return file_->commit();
  if (path_.empty()) return copy_contents(spool_.get(), STDOUT_FILENO, what());
  const Descriptor stream(open(path_.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC), what());
  copy_contents(spool_.get(), stream.get(), what());
}

void require_writable(const std::vector<ReportRequest>& reports, const Words& journals,
                      const std::string& own_journal) {
  for (const ReportRequest& report : reports) {
    const std::string& path = report.path;
    try {
      for (const std::string& journal : journals) {
        if (real_path(path) == real_path(journal))
          throw Failed(path + " holds the run itself; give the report another path");
      }
      require_no_other_results(report, own_journal);
      if (is_folder(path) || path.ends_with('/')) throw Failed(path + " is a folder; name a file");
      if (exists(path) && access(path.c_str(), W_OK) != 0) fail_system("cannot write " + path);
      const Destination trial(path);
    } catch (const Failed& failure) {
      throw InputError(report.at, failure.what());
    }
  }
}

}  // namespace assay::host
