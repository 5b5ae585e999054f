// What `assay list` shows of each kind of thing.
#pragma once

#include "host/pipeline/context.hpp"
#include "host/pipeline/printout.hpp"

namespace assay::host {

/// What it can list.
Words listable();

/// `backends` are those to look at, where it looks at any; none means all. Throws InputError.
Printout list_installed(Context& context, const std::string& what, const Words& backends);

}  // namespace assay::host
