#include "include_scan.hpp"

#include <algorithm>

#include <assay/host.hpp>
#include <assay/sources.h>

#include "common/files.hpp"
#include "common/hash.hpp"
#include "source_text.hpp"

namespace assay::native {
namespace {

/// Drops `count` letters from its start, and then any spaces and /* comments */.
std::string_view skip(std::string_view text, size_t count) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t\f\v", count), text.size()));
  const size_t end = text.starts_with("/*") ? text.find("*/", 2) : std::string_view::npos;
  return end == std::string_view::npos ? text : skip(text, end + 2);
}

void scan_file(IncludeScan& scan, const std::string& path);

/// Returns false if the operand is neither "name" nor <name>.
bool scan_operand(IncludeScan& scan, std::string_view operand, const std::string& folder) {
  const bool is_quoted = operand.starts_with('"');
  if (!is_quoted && !operand.starts_with('<')) return false;
  std::string name(operand.substr(1, operand.find(is_quoted ? '"' : '>', 1) - 1));
  std::ranges::replace(name, '\\', '/');  // As shaders from Windows have it.
  if (is_quoted || name.starts_with('/')) scan_file(scan, path_from(folder, name));
  for (const std::string& searched : scan.folders) scan_file(scan, path_from(searched, name));
  return true;
}

void scan_file(IncludeScan& scan, const std::string& path) {
  const std::string stamp = file_stamp(path);
  if (stamp.empty()) return;
  // A link to a file stays a link, as its #include lines start from the link's folder.
  const std::string folder = real_path(folder_of(path));
  if (!scan.stamps.emplace(path_from(folder, name_in(path)), stamp).second) return;
  const std::string bytes = read_file(path);
  scan.hash = hash_text(scan.hash + path + bytes);
  if (bytes.starts_with("\177ELF") || bytes.starts_with("!<arch>")) return;

  constexpr size_t none = std::string::npos;
  const std::string lines = "\n" + read_spliced(path);
  const std::string_view text = lines;
  for (size_t at = 0; at != none; at = text.find_first_of("\r\n", at + 1)) {
    const std::string_view line = skip(text, at + 1);
    if (!line.starts_with('#')) continue;
    const std::string_view word = first_word(skip(line, 1));
    if (word != "include" && word != "include_next" && word != "import" && word != "embed")
      continue;
    scan.has_computed_include |= !scan_operand(scan, skip(skip(line, 1), word.size()), folder);
  }
  for (size_t at = text.find("__has_include"); at != none; at = text.find("__has_include", ++at)) {
    const std::string_view rest = skip(text, at + first_word(text.substr(at)).size());
    scan.has_unlisted_input |= rest.starts_with('(') && !scan_operand(scan, skip(rest, 1), folder);
  }
  scan.has_unlisted_input |= text.find(".incbin") != none;
}

}  // namespace

IncludeScan scan_includes(const UserCode& code) {
  const BuildOptions& options = code.options;
  IncludeScan scan;
  scan.folders = options.include;
  if (code.language == Language::opencl) scan.folders.push_back(options.folder);  // As PoCL does.
  for (const char* flag : {"-I", "-isystem", "-iquote", "-idirafter", "--include-path"}) {
    for (const std::string& folder : values_of(options.flags, flag))
      add_once(scan.folders, path_from(options.folder, folder));
  }
  scan_file(scan, code.file);
  for (const char* flag : {"-include", "-imacros", "--pre-include"}) {
    for (const std::string& name : values_of(options.flags, flag))
      scan_operand(scan, "\"" + name + "\"", options.folder);
  }
  for (const std::string& flag : options.flags) {
    scan.has_unlisted_input |= flag.starts_with('@') || flag.starts_with("--options-file");
    // A further source, a profile or a linker script: "more.c", "-fprofile-use=runs.gcda".
    const size_t start = flag.starts_with('-') ? flag.find_last_of("=,") + 1 : 0;
    scan_file(scan, path_from(options.folder, flag.substr(flag.starts_with('@') ? 1 : start)));
  }
  if (!scan.has_computed_include) return scan;
  Words folders = scan.folders;
  for (const auto& [file, stamp] : scan.stamps) add_once(folders, folder_of(file));
  for (const std::string& folder : folders) {
    for (const char* end : {".h", ".hh", ".hpp", ".hxx", ".cuh", ".clh", ".inc", ".inl", ".def"}) {
      for (const std::string& header : files_in(folder, end)) scan_file(scan, header);
    }
  }
  return scan;
}

void IncludeScan::require_unchanged() const {
  for (const auto& [file, stamp] : stamps) {
    if (file_stamp(file) != stamp)
      throw Failed(file + " was changed while it was compiled; run again");
  }
}

void report_source(const std::string& path) {
  if (const auto* sources = detail::service<assay_sources>(ASSAY_SOURCES))
    sources->add(path.c_str());
}

void report_sources(const UserCode& code) {
  if (detail::service<assay_sources>(ASSAY_SOURCES) == nullptr) return;
  for (const std::string& library : library_files(code.options)) report_source(library);
  if (code.language == Language::prebuilt) return;
  try {
    for (const auto& [file, stamp] : scan_includes(code).stamps) report_source(file);
  } catch (const Failed& unreadable) {
    log(ASSAY_LOG_VERBOSE, unreadable.what());  // The case fails with it, once it is compiled.
  }
}

}  // namespace assay::native
