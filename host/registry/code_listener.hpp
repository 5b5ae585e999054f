// The host's side of code_report.h.
#pragma once

#include <functional>
#include <string>

#include <assay/code_report.h>

#include "host/results/code_report.hpp"

namespace assay::host {

/// Adds to `report` what plugins tell during `body`. Their files go to `folder`, and replace none.
void listen_for_code(CodeReport& report, const std::string& folder,
                     const std::function<void()>& body);

/// Null outside `listen_for_code`.
const assay_code_report* code_report_service();

/// A path in `folder` that is not taken, with a name like `wanted` that is safe in a shell.
std::string free_path(const std::string& folder, const std::string& wanted);

}  // namespace assay::host
