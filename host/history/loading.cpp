#include "host/history/loading.hpp"

#include <algorithm>
#include <atomic>
#include <mutex>
#include <optional>
#include <thread>

#include <sys/stat.h>
#include <unistd.h>

#include <assay/error.hpp>

#include "common/files.hpp"
#include "host/fleet/folder_layout.hpp"
#include "host/report/saved_run.hpp"
#include "host/run/folder.hpp"
#include "host/suite/diagnostics.hpp"

namespace assay::host {
namespace {

constexpr unsigned most_loaders = 8;

std::time_t modified_at(const std::string& file) {
  struct stat status {};
  return stat(file.c_str(), &status) == 0 ? status.st_mtime : 0;
}

/// Samples are nine tenths of a document, and a history needs none. The key's quotes would be
/// escaped within a string.
Descriptor without_samples(std::string_view document) {
  constexpr std::string_view key = R"("samples_ns":)";
  std::string rest;
  for (size_t at = document.find(key); at != std::string_view::npos; at = document.find(key)) {
    const size_t open = document.find_first_not_of(' ', at + key.size());
    const size_t close = document.find(']', open);
    if (close == std::string_view::npos || document[open] != '[') break;
    rest.append(document.substr(0, open + 1));
    document.remove_prefix(close);
  }
  Descriptor copy = memory_file("assay run");
  write_all(copy.get(), rest.append(document), "cannot keep it");
  lseek(copy.get(), 0, SEEK_SET);
  return copy;
}

/// What load_run gives, but for the samples. Nothing for a report that lies among the runs.
std::optional<RunResults> load_summary(const std::string& path, bool is_named) {
  const RunFolder folder{path};
  const std::string file = is_folder(path) ? folder.results() : path;
  // A run that was resumed has more in its journal. Copying a folder may touch either file first.
  if (!file.ends_with(".json") || !is_file(file) ||
      modified_at(folder.journal()) > modified_at(file) + 1)
    return load_run(path);
  try {
    const std::string text = read_file(file);
    if (!is_named && file == path && trim(text).ends_with('}') &&
        text.find(R"("results":)") == std::string::npos)
      return std::nullopt;
    RunResults results = read_saved_run(without_samples(text), file);
    if (results.run.complete) return results;
  } catch (const std::exception&) {
    return load_run(path);  // It reads the journal, or says what is wrong.
  }
  return load_run(path);
}

}  // namespace

Words find_runs(const Words& named) {
  Words paths;
  for (const std::string& path : named) {
    const Words found = is_folder(path) ? layout_of(path).runs : Words{path};
    if (found.empty()) throw InputError(Position::of(path), "this folder holds no run");
    paths.insert(paths.end(), found.begin(), found.end());
  }
  return paths;
}

LoadingFaults collect_runs(const Words& paths, const Words& named, SeriesCollector& collector) {
  Words unreadable(paths.size());
  Words left_out(paths.size());
  std::atomic<size_t> next = 0;
  std::mutex collecting;
  const auto load_some = [&] {
    for (size_t index = next++; index < paths.size(); index = next++) {
      const std::string& path = paths[index];
      try {
        const auto results = load_summary(path, contains(named, path));
        const std::scoped_lock lock(collecting);
        if (results) collector.add(path, *results);
      } catch (const InputError& fault) {
        unreadable[index] = fault.what();
      } catch (const std::exception& fault) {
        left_out[index] = join({path, fault.what()}, " is left out, as ");
      }
    }
  };
  std::vector<std::thread> loaders(std::min(std::thread::hardware_concurrency(), most_loaders));
  for (size_t index = 1; index < loaders.size(); ++index) loaders[index] = std::thread(load_some);
  load_some();
  for (size_t index = 1; index < loaders.size(); ++index) loaders[index].join();

  for (size_t index = 0; index < paths.size(); ++index) {
    if (!unreadable[index].empty() && contains(named, paths[index]))
      throw InputError(Words{unreadable[index]});
  }
  std::erase(unreadable, "");
  std::erase(left_out, "");
  return {std::move(unreadable), std::move(left_out)};
}

}  // namespace assay::host
