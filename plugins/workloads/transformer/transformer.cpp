// The operators between a transformer's matrix products. Each one's file offers its workload.
#include <assay/plugin.hpp>

namespace assay::transformer {

void add_rmsnorm(Plugin& plugin);
void add_rope(Plugin& plugin);
void add_softmax(Plugin& plugin);
void add_swiglu(Plugin& plugin);

}  // namespace assay::transformer

ASSAY_PLUGIN(plugin) {
  using namespace assay::transformer;
  add_rmsnorm(plugin);
  add_rope(plugin);
  add_softmax(plugin);
  add_swiglu(plugin);
}
