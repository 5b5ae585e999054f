// What a report says of a run as a whole. Any key of the run may be missing.
#pragma once

#include <string>
#include <vector>

#include <assay/value.hpp>

#include "common/words.hpp"

namespace assay::wording {

/// Empty, unless it is text.
const std::string& text_in(const Value& value);

/// The runs that are set side by side, or else the run itself.
std::vector<const Value*> runs_in(const Value& run);

/// Such as "nightly on node07, 2026-01-31T02:00:00Z", after its label if it has one.
std::string title_of_run(const Value& run);

/// Why the machine does not meet the suite's `require`, after the run's label if it has one.
Words unmet_in(const Value& run);

/// Such as "AMD EPYC, 2 threads, 23.5 GiB".
std::string summary_of_device(const Value& device);

/// The result's id, after the label of its run if runs are side by side: no two are the same.
std::string name_of_result(const Value& result);

}  // namespace assay::wording
