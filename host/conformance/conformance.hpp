#pragma once

#include "common/words.hpp"
#include "host/conformance/rules.hpp"

namespace assay::host {

/// Holds each table of the plugin to the rules of its role, each in a worker. The plugins in
/// `folders` serve as its partners. Throws Interrupted.
Examination check_plugin(const std::string& file, const Words& folders);

}  // namespace assay::host
