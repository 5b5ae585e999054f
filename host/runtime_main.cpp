// lib/assay/worker.so: the workers' half of the program, for a runtime to load.
#include <assay/value.hpp>

#include "host/worker/fork_server.hpp"

void assay_runtime_serve(const assay_runtime* runtime) {
  assay::host::serve_forks(assay::whole(runtime));
}
