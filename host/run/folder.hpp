// The folder that a run is saved in.
#pragma once

#include <string>

namespace assay::host {

struct RunFolder {
  std::string path;

  /// One under `parent` that does not exist yet, named for the suite and the time.
  static RunFolder fresh(const std::string& parent, const std::string& suite);

  std::string journal() const { return path + "/journal.jsonl"; }
  std::string results() const { return path + "/results.json"; }
  std::string tunings() const { return path + "/tuned.json"; }

  bool holds_a_run() const;
  /// Makes it. Throws Failed if it cannot be made, or holds a run already.
  void claim() const;
};

}  // namespace assay::host
