// What a command prints that is no report: a table for people, or JSON for programs.
#pragma once

#include <vector>

#include <assay/value.hpp>

#include "common/words.hpp"

namespace assay::host {

struct Printout {
  std::vector<Words> rows;  ///< Any text is safe. The last column is wrapped to fit 100.
  Value document;

  void print(bool as_json) const;
};

}  // namespace assay::host
