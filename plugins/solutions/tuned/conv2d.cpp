#include "kernels/cpu/conv2d.hpp"

#include "kernels/cpu/depthwise.hpp"
#include "knobs.hpp"
#include "planned.hpp"

namespace assay::tuned {
namespace {

std::unique_ptr<cpu::PlannedKernel> plan_conv2d(const Job& job, const Value& knobs) {
  cpu::Conv2d conv(job.params());
  conv.x = job.address<std::byte>("x");
  conv.f = job.address<std::byte>("f");
  conv.y = job.address<std::byte>("y");
  const uint32_t threads = Threads(job).count();
  if (cpu::is_depthwise(conv)) return cpu::plan_depthwise(conv, chosen_isa(knobs), threads);
  return cpu::plan_conv2d(conv, chosen_isa(knobs), chosen_blocking(knobs), threads);
}

class Conv2d : public Planned {
 public:
  static Value accept(const Job& job) {
    const cpu::Conv2d conv(job.params());
    if (cpu::is_depthwise(conv)) return Value::Map{{"isa", isa_choices()}};
    const size_t room = l2_room(job, conv.dtype);
    const cpu::Shape shape = conv.as_products();
    constexpr size_t kc = 256;
    // The gathered patches share L2 with the filters.
    return Value::Map{{"isa", isa_choices()},
                      {"kc", block_choices(job, kc, shape.k)},
                      {"mc", block_choices(job, 96, shape.m)},
                      {"nc", block_choices(job, room / 2 / kc, shape.n)}};
  }

  Conv2d(const Job& job, const Value& knobs) : Planned(job, plan_conv2d(job, knobs)) {
    repacks = true;
    if (const cpu::Conv2d conv(job.params()); !cpu::is_depthwise(conv)) {
      details.set("tile", register_tile(conv.as_products(), chosen_isa(knobs), conv.dtype));
    }
  }
};

}  // namespace

void add_conv2d(Plugin& plugin) {
  add_solution<Conv2d>(plugin, {.name = "tuned",
                                .help = "An implicit GEMM, with the filters packed beforehand",
                                .workload = "conv2d",
                                .backend = "cpu"});
}

}  // namespace assay::tuned
