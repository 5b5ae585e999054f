// Finding and reading the runs of a history.
#pragma once

#include "common/words.hpp"
#include "host/history/series.hpp"

namespace assay::host {

/// The folders and files that may hold a run: those named, and those at any depth in a folder.
/// Throws InputError for a folder that has none.
Words find_runs(const Words& named);

struct LoadingFaults {
  Words unreadable;  ///< Each says which run, and why.
  Words left_out;
};

/// Throws InputError if a run that was itself `named` cannot be read.
LoadingFaults collect_runs(const Words& paths, const Words& named, SeriesCollector& collector);

}  // namespace assay::host
