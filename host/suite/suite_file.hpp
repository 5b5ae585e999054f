// Finding a suite's text: a file, standard input, or one that comes with assay.
#pragma once

#include "host/suite/node.hpp"

namespace assay::host {

/// The files of the bundled suites.
Words bundled_suites();

/// The top level of the suite that a command line names, with what it extends beneath its own keys,
/// and with a `name`. Throws InputError.
NodePtr load_suite_tree(const std::string& argument, Diagnostics& diagnostics);

}  // namespace assay::host
