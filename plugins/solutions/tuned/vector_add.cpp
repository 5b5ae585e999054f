#include "kernels/cpu/vector_add.hpp"

#include <assay/solution.hpp>

#include "streaming.hpp"

namespace assay::tuned {
namespace {

class VectorAdd : public Operation {
 public:
  static Value accept(const Job& job) {
    return Value::Map{{"isa", isa_choices()}, {"stores", store_choices(job)}};
  }

  VectorAdd(const Job& job, const Value& knobs)
      : kernel_(cpu::vector_add_kernel(chosen_isa(knobs), job.tensor("c").dtype)),
        runs_(job, element_count(job.tensor("c"))),
        streaming_(chose_streaming(knobs)),
        a_(job.address("a")),
        b_(job.address("b")),
        c_(job.address("c")) {
    details.set("threads_used", runs_.count());
  }

  void enqueue() override {
    runs_.each([this](uint32_t /*thread*/, uint64_t first, uint64_t count) {
      kernel_(a_, b_, c_, first, count, streaming_);
    });
  }

 private:
  cpu::VectorAddKernel kernel_;
  Runs runs_;
  bool streaming_;
  const void* a_;
  const void* b_;
  void* c_;
};

}  // namespace

void add_vector_add(Plugin& plugin) {
  add_solution<VectorAdd>(plugin, {.name = "tuned",
                                   .help = "SIMD on every thread, with streaming stores",
                                   .workload = "vector_add",
                                   .backend = "cpu"});
}

}  // namespace assay::tuned
