// The workloads that pass once over vectors, on map.cl and reduce.cl.
#include <algorithm>

#include "kernels.hpp"
#include "params/vector.hpp"
#include "solutions.hpp"

namespace assay::portable {
namespace {

/// The shape of chunks.h.
struct Chunks {
  uint64_t threads;
  uint64_t packs;
  uint64_t pack_bytes;
  assay_dtype dtype;

  uint64_t lanes() const { return pack_bytes / dtype_bytes(dtype); }
  uint64_t count(uint64_t n) const { return ceil_div(n, threads * packs * lanes()); }
  Value::Map defines(Value::Map more) const {
    more.insert(
        more.end(),
        {{"THREADS", threads}, {"PACKS", packs}, {"LANES", lanes()}, {"TYPE", dtype_name(dtype)}});
    return more;
  }
};

/// Its tensors are one or two inputs and then the output.
class Streaming : public Kernels {
 public:
  static Value accept(const Job& job) {
    require_type(job, job.tensors().front().dtype);
    const bool cpu = is_cpu(job);
    return Value::Map{{"threads", knob_values(cpu ? 1 : streaming_threads(job), {64, 128, 256})},
                      {"packs", knob_values(cpu ? 1024 : 2, {1, 2, 4, 8})},
                      {"pack_bytes", knob_values(cpu ? 64 : 16, {16, 32})}};
  }

  Streaming(const Job& job, const Value& knobs) {
    const std::vector<Tensor>& tensors = job.tensors();
    const Tensor& a = tensors.front();
    const Tensor& b = tensors[tensors.size() - 2];
    const Chunks chunks{.threads = power_of_two(knobs, "threads", 1, 1024),
                        .packs = power_of_two(knobs, "packs", 1, 65536),
                        .pack_bytes = power_of_two(knobs, "pack_bytes", 8, 64),
                        .dtype = a.dtype};
    if (job.find("gate") != nullptr) {
      map(job, chunks, "swiglu", a, b, tensors.back());
    } else if (const VectorParams vector(job.params()); vector.reduces()) {
      reduce(job, chunks, vector.op, a, b, tensors.back());
    } else {
      map(job, chunks, name_of(vector.op), a, b, tensors.back());
    }
  }

 private:
  void map(const Job& job, const Chunks& chunks, const std::string& op, const Tensor& a,
           const Tensor& b, const Tensor& out) {
    const uint64_t n = element_count(a);
    add(job,
        {"map",
         {"activations.h", "chunks.h"},
         computed_in(a.dtype),
         chunks.defines({{"MAP", "map_" + op}})},
        chunks.count(n), chunks.threads, {a, b, out, n});
  }

  void reduce(const Job& job, Chunks chunks, VectorOp op, const Tensor& a, const Tensor& b,
              const Tensor& out) {
    const assay_dtype real = computed_in(a.dtype);
    const auto source = [&](bool dot, assay_dtype out_dtype) {
      return KernelSource{"reduce",
                          {"chunks.h"},
                          real,
                          chunks.defines({{"DOT", int{dot}},
                                          {"MAXIMUM", int{op == VectorOp::max}},
                                          {"OUT_TYPE", dtype_name(out_dtype)}})};
    };
    // Enough to fill a GPU several times over, and few enough for one block to finish quickly.
    const uint64_t n = element_count(a);
    const uint64_t blocks = std::min(chunks.count(n), 32 * compute_units(job));
    if (blocks == 1) {
      add(job, source(op == VectorOp::dot, out.dtype), 1, chunks.threads, {a, b, out, n});
      return;
    }
    const uint64_t bytes = blocks * dtype_bytes(real);
    const Argument totals(job.workspace(bytes), bytes);
    add(job, source(op == VectorOp::dot, real), blocks, chunks.threads, {a, b, totals, n});
    chunks.dtype = real;
    add(job, source(false, out.dtype), 1, chunks.threads, {totals, totals, out, blocks});
  }
};

}  // namespace

void add_streaming(Plugin& plugin) {
  offer<Streaming>(plugin, "vector_add", "Vector loads and stores, a chunk for each block");
  offer<Streaming>(plugin, "bandwidth", "Vector loads and stores, a chunk for each block");
  offer<Streaming>(plugin, "elementwise", "Vector loads and stores, with the exact exponential");
  offer<Streaming>(plugin, "swiglu", "Vector loads and stores, with the exact exponential");
  offer<Streaming>(plugin, "reduction", "Vector loads, a tree in each block, and a second launch");
}

}  // namespace assay::portable
