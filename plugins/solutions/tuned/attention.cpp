#include "kernels/cpu/attention.hpp"

#include "knobs.hpp"
#include "planned.hpp"

namespace assay::tuned {
namespace {

std::unique_ptr<cpu::PlannedKernel> plan_attention(const Job& job, const Value& knobs) {
  const auto size = [&](const char* name) { return job.params()[name].count(); };
  const cpu::Attention attention{.batch = size("batch"),
                                 .heads = size("heads"),
                                 .kv_heads = size("kv_heads"),
                                 .seq = size("seq"),
                                 .kv_seq = size("kv_seq"),
                                 .head_dim = size("head_dim"),
                                 .causal = job.params()["causal"].flag(),
                                 .dtype = job.tensor("o").dtype,
                                 .q = job.address<std::byte>("q"),
                                 .k = job.address<std::byte>("k"),
                                 .v = job.address<std::byte>("v"),
                                 .o = job.address<std::byte>("o")};
  return cpu::plan_attention(attention, chosen_isa(knobs),
                             {chosen_size(knobs, "queries"), chosen_size(knobs, "keys")},
                             Threads(job).count());
}

class Attention : public Planned {
 public:
  static Value accept(const Job& job) {
    const size_t room = l2_room_bytes(job) / (job.tensor("o").dtype == ASSAY_F64 ? 8 : 4);
    const auto size = [&](const char* name) { return job.params()[name].count(); };
    const size_t keys = std::clamp<size_t>(room / 2 / size("head_dim"), 64, 256);
    const size_t queries = std::clamp<size_t>(room * 2 / size("head_dim"), 96, 1024);
    return Value::Map{
        {"isa", isa_choices()},
        {"keys", block_choices(job, keys, size("kv_seq"))},
        {"queries", block_choices(job, queries, size("seq") * size("heads") / size("kv_heads"))}};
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
