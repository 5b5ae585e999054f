// A solution: one way to run the bundled workload vector_add, c = a + b, on the backend cpu.
#include <assay/solution.hpp>

namespace {

class Addition : public assay::Operation {
 public:
  // What it turns down is reported as skipped, with the reason. It may return knobs for `tune`.
  static assay::Value accept(const assay::Job& job) {
    if (job.tensor("a").dtype != ASSAY_F32) throw assay::Unsupported("it adds f32 only");
    return {};
  }

  // Not timed: compile, plan and ask for a workspace here.
  Addition(const assay::Job& job, const assay::Value& /*knobs*/)
      : a_(job.address<float>("a")),
        b_(job.address<float>("b")),
        c_(job.address<float>("c")),
        n_(job.params()["n"].count()) {}

  // This call is what is timed.
  void enqueue() override {
    for (uint64_t i = 0; i < n_; ++i) c_[i] = a_[i] + b_[i];
  }

 private:
  const float* a_;
  const float* b_;
  float* c_;
  uint64_t n_;
};

}  // namespace

ASSAY_PLUGIN(plugin) {
  assay::add_solution<Addition>(plugin, {.name = "frozen",
                                         .help = "a plain loop on one thread",
                                         .workload = "vector_add",
                                         .backend = "cpu"});
}
