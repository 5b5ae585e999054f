#include <assay/plugin.hpp>

#include "solutions.hpp"

ASSAY_PLUGIN(plugin) {
  assay::portable::add_streaming(plugin);
  assay::portable::add_products(plugin);
  assay::portable::add_attention(plugin);
  assay::portable::add_row_operators(plugin);
  assay::portable::add_microbenchmarks(plugin);
}
