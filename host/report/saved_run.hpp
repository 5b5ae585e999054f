// Reading a run that was saved. Each function throws InputError, saying what is wrong with it.
#pragma once

#include "common/descriptor.hpp"
#include "host/results/result.hpp"

namespace assay::host {

/// From its folder, its journal or its results document.
RunResults load_run(const std::string& path);

/// One of those, or Google Benchmark's or nvbench's JSON.
RunResults load_for_comparing(const std::string& path);

/// The two steps of those, for a file that may hold something else. They throw any exception.
/// The descriptor is seekable, and gives UTF-8 though the file is gzipped, UTF-16 or a pipe.
Descriptor open_saved(const std::string& file);
RunResults read_saved_run(const Descriptor& opened, const std::string& file,
                          bool may_import = false);

/// The journals that the paths stand for, which no report may replace.
Words files_of_runs(const Words& paths);

}  // namespace assay::host
