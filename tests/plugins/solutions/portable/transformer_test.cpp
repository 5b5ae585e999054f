// rmsnorm, softmax, swiglu, rope and paged attention. PoCL takes seconds to compile each variant,
// so oclgrind_test.cpp has the others.
#include "tests/plugins/backends/opencl/targets.hpp"

namespace assay::test {
namespace {

class PortableTransformer : public OnDevices {
 protected:
  PortableTransformer() : OnDevices({BUILT_BACKENDS}) {}

  void check(const char* workload, const Value::Map& params, int threads = 0) {
    Trial trial{.workload = workload, .params = params, .solution = "portable"};
    if (threads > 0) trial.knobs.set("threads", threads);
    expect_right_on_all(trial);
  }
};

TEST_P(PortableTransformer, RowOperatorsAreRight) {
  check("rmsnorm", {{"rows", 7}, {"columns", 301}});
  check("softmax", {{"rows", 3}, {"columns", 2002}, {"dtype", "bf16"}}, 64);
  check("swiglu", {{"rows", 7}, {"columns", 5003}, {"dtype", "f16"}});
  check("rope", {{"tokens", 3}, {"context", 50}, {"pairing", "adjacent"}, {"dtype", "bf16"}}, 64);
}

TEST_P(PortableTransformer, AttentionIsRightWithPagesAndLengths) {
  check("attention",
        {{"batch", 2},
         {"heads", 8},
         {"kv_heads", 2},
         {"head_dim", 80},
         {"seq", 1},
         {"kv_seq", 700},
         {"min_kv_seq", 100},
         {"page_size", 16},
         {"dtype", "bf16"}},
        64);
}

ON_POCL_AND_GPUS(PortableTransformer);

}  // namespace
}  // namespace assay::test
