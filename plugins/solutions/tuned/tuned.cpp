// Our own kernels for the cpu backend. Each workload's file offers its solution.
#include <assay/plugin.hpp>

namespace assay::tuned {

void add_vector_add(Plugin& plugin);

}  // namespace assay::tuned

ASSAY_PLUGIN(plugin) {
  using namespace assay::tuned;
  add_vector_add(plugin);
}
