#include "host/fleet/folder_layout.hpp"

#include <algorithm>

#include <assay/error.hpp>

#include "host/fleet/hostlist.hpp"
#include "host/fleet/roster.hpp"
#include "host/run/folder.hpp"
#include "host/system/files.hpp"

namespace assay::host {
namespace {

constexpr int deepest_search = 8;  // A tool that fetches files may keep their whole paths.

/// Reports and other documents may lie beside the runs, but an incomplete document may be all that
/// a crash has left of one.
bool looks_like_a_run(const std::string& file) {
  if (!exists(file)) return true;  // A link to a node's disk, which is gone.
  if (!is_file(file) || real_path(file) == real_path("/dev/stdout")) return false;
  if (!file.ends_with(".json")) return file.ends_with(".jsonl");
  try {
    const std::string start = read_file(file, 1);
    if (start.find("\"machine\"") != std::string::npos ||
        start.find("\"time_ns\"") != std::string::npos)
      return true;
    const std::string whole = read_file(file);
    return !trim(whole).ends_with('}') && !trim(whole).ends_with(']');
  } catch (const Failed&) {
    return true;  // Reading it will say why not.
  }
}

void add_contents(const std::string& folder, int depth, Layout& layout) {
  const bool owns_its_files = RunFolder{folder}.holds_a_run();
  for (const std::string& path : files_in(folder, "")) {
    if (name_in(path).starts_with('.')) continue;
    if (name_in(path) == name_in(roster_file(folder))) {
      layout.with_rosters.push_back(folder);
    } else if (!is_folder(path)) {
      if (!owns_its_files && looks_like_a_run(path)) layout.runs.push_back(path);
    } else if (RunFolder{path}.holds_a_run()) {
      layout.runs.push_back(path);
    } else {
      const size_t runs_before = layout.runs.size();
      if (depth < deepest_search) add_contents(path, depth + 1, layout);
      if (layout.runs.size() == runs_before) layout.without_runs.push_back(path);
    }
  }
}

}  // namespace

Layout layout_of(const std::string& folder) {
  Layout layout;
  if (RunFolder{folder}.holds_a_run()) layout.runs.push_back(folder);
  add_contents(folder, 0, layout);
  for (Words* paths : {&layout.runs, &layout.without_runs, &layout.with_rosters})
    std::ranges::sort(*paths, precedes_naturally);
  return layout;
}

}  // namespace assay::host
