#include "kernels/cpu/attention.hpp"

#include "kernels/cpu/decode.hpp"
#include "knobs.hpp"
#include "planned.hpp"

namespace assay::tuned {
namespace {

std::unique_ptr<cpu::PlannedKernel> plan_attention(const Job& job, const Value& knobs) {
  const cpu::Attention attention{AttentionParams(job.params()),  job.address<std::byte>("q"),
                                 job.address<std::byte>("k"),    job.address<std::byte>("v"),
                                 job.address<std::byte>("o"),    job.address<int32_t>("page_table"),
                                 job.address<int32_t>("lengths")};
  if (cpu::can_decode(attention, chosen_isa(knobs))) {
    return cpu::plan_decode(attention, chosen_isa(knobs), chosen_size(knobs, "keys"),
                            Threads(job).count());
  }
  return cpu::plan_attention(attention, chosen_isa(knobs),
                             {chosen_size(knobs, "queries"), chosen_size(knobs, "keys")},
                             Threads(job).count());
}

class Attention : public Planned {
 public:
  static Value accept(const Job& job) {
    const AttentionParams shape(job.params());
    const size_t room = l2_room(job, shape.dtype);
    // Decoding takes its keys with all their heads, and where they lie.
    const size_t decoded =
        (256 << 10) / (shape.kv_heads * shape.head_dim * dtype_bytes(shape.dtype));
    const size_t keys = shape.seq == 1 ? std::clamp<size_t>(decoded / 8 * 8, 32, 128)
                                       : std::clamp<size_t>(room / 2 / shape.head_dim, 64, 256);
    const size_t queries = std::clamp<size_t>(room * 2 / shape.head_dim, 96, 1024);
    return Value::Map{
        {"isa", isa_choices()},
        {"keys", block_choices(job, keys, shape.kv_seq)},
        {"queries", block_choices(job, queries, shape.seq * shape.heads / shape.kv_heads)}};
  }

  Attention(const Job& job, const Value& knobs) : Planned(job, plan_attention(job, knobs)) {}
};

}  // namespace

void add_attention(Plugin& plugin) {
  add_solution<Attention>(plugin, {.name = "tuned",
                                   .help = "Fused, with a running softmax over blocks of keys",
                                   .workload = "attention",
                                   .backend = "cpu"});
}

}  // namespace assay::tuned
