// `assay profile`. Each function has found the faults of its input before it changes anything.
#pragma once

#include "host/pipeline/context.hpp"
#include "host/pipeline/printout.hpp"

namespace assay::host {

/// The keys that are not set keep what a stored one has.
void save_profile(Context& context, const std::string& name, const Words& assignments);
void import_profile(Context& context, const std::string& source, bool replaces);
void show_profile(Context& context, const std::string& name_or_file);
/// A damaged one is listed with its fault.
Printout list_profiles(Context& context);
void delete_profile(const std::string& name);

}  // namespace assay::host
