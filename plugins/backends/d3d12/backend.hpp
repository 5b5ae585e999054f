// The backend, as it is built for each runtime.
#pragma once

#include <assay/plugin.hpp>

namespace assay::d3d12 {

namespace vkd3d {
void add_to(Plugin& plugin);
}
namespace wsl {
void add_to(Plugin& plugin);
}

}  // namespace assay::d3d12
