// Our own kernels for the cpu backend. Each workload's file offers its solution.
#include <assay/plugin.hpp>

namespace assay::tuned {

void add_attention(Plugin& plugin);
void add_conv2d(Plugin& plugin);
void add_gemm(Plugin& plugin);
void add_latency(Plugin& plugin);
void add_memory_test(Plugin& plugin);
void add_peak(Plugin& plugin);
void add_row_operators(Plugin& plugin);
void add_streaming(Plugin& plugin);

}  // namespace assay::tuned

ASSAY_PLUGIN(plugin) {
  using namespace assay::tuned;
  add_attention(plugin);
  add_conv2d(plugin);
  add_gemm(plugin);
  add_latency(plugin);
  add_memory_test(plugin);
  add_peak(plugin);
  add_row_operators(plugin);
  add_streaming(plugin);
}
