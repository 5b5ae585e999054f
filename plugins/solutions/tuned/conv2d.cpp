#include "kernels/cpu/conv2d.hpp"

#include "kernels/cpu/depthwise.hpp"
#include "knobs.hpp"
#include "planned.hpp"

namespace assay::tuned {
namespace {

/// Without the tensors' addresses.
cpu::Conv2d conv2d_shape(const Job& job) {
  const auto size = [&](const char* name) { return job.params()[name].count(); };
  const Tensor& y = job.tensor("y");
  return {.batch = size("batch"),
          .h = size("h"),
          .w = size("w"),
          .c = size("c"),
          .k = size("k"),
          .r = size("r"),
          .s = size("s"),
          .p = y.sizes[1],
          .q = y.sizes[2],
          .stride = size("stride"),
          .pad = size("pad"),
          .dilation = size("dilation"),
          .groups = size("groups"),
          .dtype = y.dtype};
}

std::unique_ptr<cpu::PlannedKernel> plan_conv2d(const Job& job, const Value& knobs) {
  cpu::Conv2d conv = conv2d_shape(job);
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
    if (cpu::is_depthwise(conv2d_shape(job))) return Value::Map{{"isa", isa_choices()}};
    const size_t room = l2_room_bytes(job) / (job.tensor("y").dtype == ASSAY_F64 ? 8 : 4);
    const cpu::Shape shape = conv2d_shape(job).as_products();
    constexpr size_t kc = 256;
    // The gathered patches share L2 with the filters.
    return Value::Map{{"isa", isa_choices()},
                      {"kc", block_choices(job, kc, shape.k)},
                      {"mc", block_choices(job, 96, shape.m)},
                      {"nc", block_choices(job, room / 2 / kc, shape.n)}};
  }

  Conv2d(const Job& job, const Value& knobs) : Planned(job, plan_conv2d(job, knobs)) {
    repacks = true;
    if (const cpu::Conv2d conv = conv2d_shape(job); !cpu::is_depthwise(conv)) {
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
