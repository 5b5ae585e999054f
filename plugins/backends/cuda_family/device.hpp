// The backend that CUDA and HIP share.
#pragma once

#include <assay/plugin.hpp>
#include <assay/schema.hpp>

namespace assay::gpu {

/// Offers it over this plugin's `driver()`. Its name is also that of the language it compiles.
void add_backend(Plugin& plugin, const char* name, const char* help,
                 std::vector<Field> other_facts = {});

}  // namespace assay::gpu
