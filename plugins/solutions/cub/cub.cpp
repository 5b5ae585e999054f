// reduction through cub::DeviceReduce.
#include <assay/library.hpp>
#include <assay/solution.hpp>

#include "common/library_paths.hpp"
#include "errors.hpp"
#include "params/vector.hpp"
#include "reduce.hpp"

namespace assay::cub {
namespace {

struct Compiled {
  Library library{{beside_plugin_folder("libassay_cub.so")}, "keep it with the plugins' folder"};
  ASSAY_IMPORT(library, assay_cub_reduce);
  ASSAY_IMPORT(library, assay_cub_explain);
  ASSAY_IMPORT(library, assay_cub_version);
};

const Compiled& compiled() {
  static const Compiled opened;
  return opened;
}

Type type_of(assay_dtype dtype) {
  switch (dtype) {
    case ASSAY_F32: return Type::f32;
    case ASSAY_F64: return Type::f64;
    case ASSAY_F16: return Type::f16;
    case ASSAY_BF16: return Type::bf16;
    default: throw Unsupported("CUB is not compiled for " + dtype_name(dtype));
  }
}

class Reduce : public Operation {
 public:
  Reduce(const Job& job, const Value& /*knobs*/) : Reduce(job, VectorParams(job.params())) {}

  Reduce(const Job& job, const VectorParams& vector)
      : reduction_{.type = type_of(vector.dtype),
                   .is_max = vector.op == VectorOp::max,
                   .x = job.address("x"),
                   .y = job.address("y"),
                   .count = static_cast<int64_t>(vector.n),
                   .stream = job.native_handle("queue"),
                   .workspace = nullptr,
                   .workspace_bytes = 0} {
    call_cub();
    reduction_.workspace = job.native(job.workspace(reduction_.workspace_bytes));
  }

  void enqueue() override { call_cub(); }

 private:
  void call_cub() {
    const cudaError_t result = compiled().assay_cub_reduce(&reduction_);
    if (result != cudaSuccess) throw_error(result, compiled().assay_cub_explain(result));
  }

  Reduction reduction_;
};

std::string version() {
  const int number = compiled().assay_cub_version();
  return "CUB " + std::to_string(number / 100000) + "." + std::to_string(number / 100 % 1000) +
         "." + std::to_string(number % 100);
}

}  // namespace
}  // namespace assay::cub

ASSAY_PLUGIN(plugin) {
  assay::add_solution<assay::cub::Reduce>(plugin, {.name = "cub",
                                                   .help = "NVIDIA's cub::DeviceReduce",
                                                   .workload = "reduction",
                                                   .backend = "cuda",
                                                   .library = assay::cub::version});
}
