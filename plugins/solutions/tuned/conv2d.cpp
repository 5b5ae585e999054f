#include "kernels/cpu/conv2d.hpp"

#include "knobs.hpp"
#include "planned.hpp"

namespace assay::tuned {
namespace {

std::unique_ptr<cpu::PlannedKernel> plan(const Job& job, const Value& knobs) {
  const auto size = [&](const char* name) { return job.params()[name].count(); };
  const Tensor& y = job.tensor("y");
  const cpu::Conv2d conv{.batch = size("batch"),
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
                         .dtype = y.dtype,
                         .x = job.address<std::byte>("x"),
                         .f = job.address<std::byte>("f"),
                         .y = job.address<std::byte>("y")};
  return cpu::plan_conv2d(conv, chosen_isa(knobs), chosen_blocking(knobs), Threads(job).count());
}

class Conv2d : public Planned {
 public:
  static Value accept(const Job& job) {
    const size_t room = l2_room_bytes(job) / (job.tensor("y").dtype == ASSAY_F64 ? 8 : 4);
    const size_t kc = 256;
    const size_t nc = room / kc / 2;
    return Value::Map{{"isa", isa_choices()},
                      {"kc", choices(kc, {kc / 2, kc * 3 / 2, kc * 2})},
                      {"mc", choices(96, {48, 192, 384})},
                      {"nc", choices(nc, {nc / 2, nc * 2})}};
  }

  Conv2d(const Job& job, const Value& knobs) : Planned(job, plan(job, knobs)) { repacks = true; }
};

}  // namespace

void add_conv2d(Plugin& plugin) {
  add_solution<Conv2d>(plugin, {.name = "tuned",
                                .help = "An implicit GEMM, with the filters packed beforehand",
                                .workload = "conv2d",
                                .backend = "cpu"});
}

}  // namespace assay::tuned
