#include "sources.hpp"

#include <algorithm>
#include <filesystem>

#include <assay/host.hpp>
#include <assay/sources.h>

#include "includes.hpp"

namespace assay::native {
namespace {

/// Those that `#include MACRO` could name.
Words headers_in(const std::string& folder) {
  const Words endings{".h", ".hh", ".hpp", ".hxx", ".cuh", ".clh", ".inc", ".inl", ".def"};
  Words headers;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator(folder, ignored)) {
    if (contains(endings, entry.path().extension().native())) headers.push_back(entry.path());
  }
  std::ranges::sort(headers);
  return headers;
}

Words included_by(const std::string& file, BuildOptions options) {
  if (file.ends_with(".cl"))
    options.include.push_back(options.folder);  // PoCL searches it unasked.
  const Includes includes(file, options);
  Words files = includes.files();
  if (!includes.misses_headers()) return files;
  for (const Words& folders : {includes.own_folders(), includes.folders()}) {
    for (const std::string& folder : folders) {
      for (const std::string& header : headers_in(folder)) files.push_back(header);
    }
  }
  return files;
}

/// Each place where the linker may find one that is given by name.
Words libraries_of(const BuildOptions& options) {
  Words folders = values_of(options.flags, "-L");
  folders.push_back(options.folder);
  Words names = values_of(options.flags, "-l");
  names.insert(names.end(), options.libraries.begin(), options.libraries.end());
  Words files;
  for (const std::string& folder : folders) {
    for (const std::string& name : names) {
      for (const char* kind : {"so", "a"})
        files.push_back(fmt::format("{}/lib{}.{}", path_from(options.folder, folder), name, kind));
    }
  }
  return files;
}

}  // namespace

void add_sources(const std::string& file, bool is_prebuilt, const BuildOptions& options) {
  const auto* sources = detail::service<assay_sources>(ASSAY_SOURCES);
  if (sources == nullptr) return;
  for (const std::string& library : libraries_of(options)) sources->add(library.c_str());
  if (is_prebuilt) return;
  try {
    for (const std::string& each : included_by(file, options)) sources->add(each.c_str());
  } catch (const Failed& unread) {
    log(ASSAY_LOG_VERBOSE, unread.what());
  }
}

}  // namespace assay::native
