#include "kernels/cpu/conv2d.hpp"

#include "kernels/cpu/depthwise.hpp"
#include "knobs.hpp"
#include "planned.hpp"

namespace assay::tuned {
namespace {

cpu::Arithmetic conv2d_arithmetic(const cpu::Conv2d& conv, const Value& knobs) {
  return chosen_arithmetic(knobs, cpu::units_for(conv.dtype));
}

std::unique_ptr<cpu::PlannedKernel> plan_conv2d(const Job& job, const Value& knobs) {
  cpu::Conv2d conv(job.params());
  conv.x = job.address<std::byte>("x");
  conv.f = job.address<std::byte>("f");
  conv.y = job.address<std::byte>("y");
  const uint32_t threads = Threads(job).count();
  if (cpu::is_depthwise(conv)) return cpu::plan_depthwise(conv, chosen_isa(knobs), threads);
  if (cpu::suits_direct_conv2d(conv)) {
    return cpu::plan_direct_conv2d(conv, chosen_isa(knobs), chosen_blocking(knobs), threads);
  }
  return cpu::plan_conv2d(conv, conv2d_arithmetic(conv, knobs), chosen_blocking(knobs), threads);
}

class Conv2d : public Planned {
 public:
  static Value accept(const Job& job) {
    const cpu::Conv2d conv(job.params());
    if (cpu::is_depthwise(conv)) return Value::Map{{"isa", isa_choices()}};
    const size_t room = l2_room(job, conv.dtype);
    const cpu::Shape shape = conv.as_products();
    // Gathered patches share L2 with the filters.
    const cpu::Blocking gathered{.mc = 96, .nc = room / 2 / 256, .kc = 256};
    const cpu::Blocking direct{.mc = 512, .nc = room / 576, .kc = 576};
    const cpu::Blocking& most = cpu::suits_direct_conv2d(conv) ? direct : gathered;
    return Value::Map{{"isa", isa_choices(cpu::units_for(conv.dtype))},
                      {"kc", block_choices(job, most.kc, shape.k, gathered.kc)},
                      {"mc", block_choices(job, most.mc, shape.m, gathered.mc)},
                      {"nc", block_choices(job, most.nc, shape.n, gathered.nc)}};
  }

  Conv2d(const Job& job, const Value& knobs) : Planned(job, plan_conv2d(job, knobs)) {
    repacks = true;
    if (const cpu::Conv2d conv(job.params()); !cpu::is_depthwise(conv)) {
      details.set("method", cpu::suits_direct_conv2d(conv) ? "direct" : "gathered");
      details.set("tile",
                  register_tile(conv.as_products(), conv2d_arithmetic(conv, knobs), conv.dtype));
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
