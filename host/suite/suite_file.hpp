// Finding a suite's text: a file, standard input, or one that comes with assay or a plugin.
#pragma once

#include "host/suite/node.hpp"

namespace assay::host {

/// The files of the bundled suites.
Words bundled_suites();

/// From now on, the suites in the folder `suites` of each of these have names too.
void search_plugin_folders_for_suites(const Words& folders);

/// The files of the bundled suites, and then of the plugins'. The first of a name counts, so that
/// no plugin changes what a bundled suite's name means.
Words named_suites();

/// Whether the file is among those, and so belongs to no project of the user's.
bool is_named_suite(const std::string& file);

/// The top level of the suite that a command line names, with what it extends beneath its own keys,
/// and with a `name`. Throws InputError.
NodePtr load_suite_tree(const std::string& argument, Diagnostics& diagnostics);

}  // namespace assay::host
