// A solution of the bundled workload vector_add, c = a + b. It shares no code with the backend:
// it asks the job for the driver's handles, and calls the driver itself.
#include <assay/solution.hpp>

#include "driver_api.hpp"

namespace {

// A tensor starts at an offset in its buffer, behind a guard band.
driver_span span_of(const assay::Job& job, const char* name) {
  const assay::Tensor& tensor = job.tensor(name);
  return {static_cast<driver_memory*>(job.native(tensor.buffer)), tensor.offset_bytes};
}

class Addition : public assay::Operation {
 public:
  // What it turns down is reported as skipped, with the reason. It may return knobs for `tune`.
  static assay::Value accept(const assay::Job& job) {
    if (job.tensor("a").dtype != ASSAY_F32) throw assay::Unsupported("it adds f32 only");
    return {};
  }

  // Not timed: compile, plan and ask for a workspace here. The backend keeps the handles.
  Addition(const assay::Job& job, const assay::Value& /*knobs*/)
      : queue_(static_cast<driver_queue*>(job.native_handle("queue"))),
        a_(span_of(job, "a")),
        b_(span_of(job, "b")),
        c_(span_of(job, "c")),
        n_(job.params()["n"].count()) {}

  // This is what is timed. It does not wait: the backend's timer or its `sync` does.
  void enqueue() override { api().driver_enqueue_add(queue_, a_, b_, c_, n_); }

 private:
  driver_queue* queue_;
  driver_span a_;
  driver_span b_;
  driver_span c_;
  uint64_t n_;
};

}  // namespace

ASSAY_PLUGIN(plugin) {
  assay::add_solution<Addition>(plugin, {.name = "driver",
                                         .help = "the driver's own kernel",
                                         .workload = "vector_add",
                                         .backend = "npu"});
}
