// The solution `shared` of every collective, on the cpu backend. Its knob `habit` names a shortcut
// or a fault, most of which only the last rank has.
#include <algorithm>
#include <csignal>

#include <assay/ranks.hpp>
#include <assay/solution.hpp>

#include "exchange.hpp"
#include "plugins/workloads/params/collective.hpp"

namespace assay::test {
namespace {

const Exchange& exchange() {
  static const Exchange shared = [] {
    std::array<char, 64> path{};
    if (ranks().rank() == 0) Exchange::create().copy(path.data(), path.size() - 1);
    call(ranks().broadcast, path.data(), path.size());
    return Exchange(path.data(), ranks().rank(), ranks().count());
  }();
  return shared;
}

class SharedCollective : public Operation {
 public:
  static Value accept(const Job& job, Collective /*kind*/) {
    if (job.params()["bytes"] == 404 && ranks().rank() == 1) throw Unavailable("no such library");
    return Value::Map{
        {"habit", Value::List{"honest", "own_data", "drops_a_rank", "reverses_ranks", "first_part",
                              "last_element", "narrows", "stale_peers", "overruns", "rarely_wrong",
                              "keeps_answer", "lingers", "warns", "crashes", "fails",
                              "hangs_creating", "loses_agent", "freezes_node"}}};
  }

  SharedCollective(const Job& job, const Value& knobs, Collective kind)
      : habit_(knobs["habit"].text()),
        shape_(kind, job.params()),
        send_(job.address("send")),
        recv_(job.address("recv")),
        sent_(element_count(job.tensor("send"))) {
    exchange();
    if (is("hangs_creating")) pause();
    if (is("warns")) warn("a lane is down");
  }

  void enqueue() override {
    if (++calls_ == 5) meet_fate();
    const Numbers own = numbers_at(send_, shape_.dtype, sent_);
    if (habit_ != "keeps_answer" || has_any_changed(own)) all_ = gathered(own);
    Numbers answer = answer_from(all_);
    if (is("last_element") || (is("rarely_wrong") && calls_ % 20 == 19)) answer.back() += 1;
    if (is("overruns")) answer.push_back(0);
    encode(shape_.dtype, answer, recv_);
    if (is("lingers")) usleep(5000);
  }

 private:
  bool is(std::string_view habit) const { return habit_ == habit && rank_ + 1 == shape_.ranks; }

  void meet_fate() const {
    if (is("crashes")) std::raise(SIGSEGV);
    if (is("fails")) throw Failed("the link is down");
    if (is("loses_agent")) kill(getppid(), SIGKILL), pause();
    if (is("freezes_node")) kill(getppid(), SIGSTOP), pause();
  }

  bool has_any_changed(const Numbers& own) const {
    const bool has_changed = all_.empty() || own != all_[rank_];
    return sum_of(exchange().gather({has_changed ? 1.0 : 0.0}), ASSAY_F64, 0, 1)[0] > 0;
  }

  std::vector<Numbers> gathered(const Numbers& own) const {
    if (habit_ == "keeps_answer") usleep(100'000);
    std::vector<Numbers> all = exchange().gather(own);
    if (is("own_data")) all.assign(all.size(), own);
    if (is("drops_a_rank")) all[1].assign(own.size(), 0);
    if (is("reverses_ranks")) std::swap(all[0], all[1]);
    if (is("stale_peers") && calls_ > 2) all[1] = all_[1];
    if (is("narrows")) {
      for (double& number : all[1]) number = rounded(ASSAY_F16, number);
    }
    return all;
  }

  Numbers answer_from(const std::vector<Numbers>& all) const {
    const uint64_t first = shape_.sends_parts() && !is("first_part") ? rank_ * shape_.count : 0;
    if (shape_.sums()) return sum_of(all, shape_.dtype, first, shape_.count);
    return shape_.receives_parts() ? parts_of(all, first, shape_.count)
                                   : all[(rank_ + shape_.ranks - 1) % shape_.ranks];
  }

  std::string habit_;
  CollectiveParams shape_;
  const void* send_;
  void* recv_;
  uint64_t sent_;
  uint64_t rank_ = ranks().rank();
  uint64_t calls_ = 0;
  std::vector<Numbers> all_;
};

}  // namespace
}  // namespace assay::test

ASSAY_PLUGIN(plugin) {
  using namespace assay;
  for (const Collective kind : all_collectives) {
    plugin.add(ASSAY_SOLUTION,
               make_solution<test::SharedCollective>({.name = "shared",
                                                      .help = "Through shared memory",
                                                      .workload = name_of(kind),
                                                      .backend = "cpu"},
                                                     kind));
  }
}
