// Suites of the matrix products that an application calls, from the libraries' logs and configs.
#include "gemm_list.hpp"

ASSAY_PLUGIN(plugin) {
  using namespace assay::gemm_calls;
  assay::add_importer<import_bench_log>(plugin, "rocm_bench",
                                        "hipblaslt-bench or rocblas-bench command lines");
  assay::add_importer<import_trace_log>(plugin, "cublaslt",
                                        "cuBLASLt's log, from CUBLASLT_LOG_LEVEL=2");
  assay::add_importer<import_tensile>(plugin, "tensile", "a TensileLite or Tensile config");
}
