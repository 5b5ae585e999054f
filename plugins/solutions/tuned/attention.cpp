#include "kernels/cpu/attention.hpp"

#include "knobs.hpp"
#include "planned.hpp"

namespace assay::tuned {
namespace {

std::unique_ptr<cpu::PlannedKernel> plan_attention(const Job& job, const Value& knobs) {
  const cpu::Attention attention{AttentionParams(job.params()), job.address<std::byte>("q"),
                                 job.address<std::byte>("k"), job.address<std::byte>("v"),
                                 job.address<std::byte>("o")};
  return cpu::plan_attention(attention, chosen_isa(knobs),
                             {chosen_size(knobs, "queries"), chosen_size(knobs, "keys")},
                             Threads(job).count());
}

class Attention : public Planned {
 public:
  static Value accept(const Job& job) {
    const AttentionParams shape(job.params());
    const size_t room = l2_room(job, shape.dtype);
    const size_t keys = std::clamp<size_t>(room / 2 / shape.head_dim, 64, 256);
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
