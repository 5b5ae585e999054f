// The two latencies: of a load (`latency`), and of starting the threads (`launch`).
#include "params/latency.hpp"

#include <assay/solution.hpp>
#include <assay/threads.hpp>

namespace assay::tuned {
namespace {

class Latency : public Operation {
 public:
  Latency(const Job& job, const Value& /*knobs*/)
      : next_(job.address<uint32_t>("next")),
        ends_(job.address<uint32_t>("y")),
        words_(element_count(job.tensor("next"))),
        loads_(LatencyParams(job.params()).loads) {
    details.set("threads_used", 1);
  }

  void enqueue() override {
    uint64_t at = ends_[1] % words_;
    ends_[0] = static_cast<uint32_t>(at);
    for (uint64_t load = 0; load < loads_; ++load) at = next_[at];
    ends_[1] = static_cast<uint32_t>(at);
  }

 private:
  const uint32_t* next_;
  uint32_t* ends_;
  uint64_t words_;
  uint64_t loads_;
};

class EmptyTask : public Operation {
 public:
  EmptyTask(const Job& job, const Value& /*knobs*/) : threads_(job) {
    details.set("threads_used", threads_.count());
  }

  void enqueue() override {
    threads_.run(threads_.count(), [](uint32_t /*thread*/) {});
  }

 private:
  Threads threads_;
};

}  // namespace

void add_latency(Plugin& plugin) {
  add_solution<Latency>(plugin, {"tuned", "Dependent loads on one thread", "latency", "cpu"});
  add_solution<EmptyTask>(plugin, {"tuned", "Starts and joins every thread", "launch", "cpu"});
}

}  // namespace assay::tuned
