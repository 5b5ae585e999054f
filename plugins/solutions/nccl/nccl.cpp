// The collectives in NCCL or RCCL, with the calls that nccl-tests makes.
#include <fmt/core.h>

#include <assay/library.hpp>
#include <assay/ranks.hpp>
#include <assay/solution.hpp>

#include "common/files.hpp"
#include "common/words.hpp"
#include "nccl_api.hpp"
#include "plugins/workloads/params/collective.hpp"

namespace assay::nccl {
namespace {

class Nccl {
 public:
  Nccl(const char* name, const Words& files, const char* variable)
      : name_(name),
        library_(environment(variable) ? Words{*environment(variable)} : files,
                 fmt::format("install {}, or name its library in {}", name, variable)) {}

  std::string version() const {
    int code = 0;
    check(library_.require<GetVersion>("ncclGetVersion")(&code), "ncclGetVersion");
    if (code < 21000) throw Unavailable(name_ + " is older than 2.10; install a newer version");
    return fmt::format("{} {}.{}.{}", name_, code / 10000, code / 100 % 100, code % 100);
  }

  /// Of all the ranks. Making one takes seconds, so it serves every case of the process.
  void* communicator() {
    if (communicator_ != nullptr) return communicator_;
    UniqueId id{};
    if (ranks().rank() == 0)
      check(library_.require<GetUniqueId>("ncclGetUniqueId")(&id), "ncclGetUniqueId");
    call(ranks().broadcast, &id, sizeof id);
    check(library_.require<CommInitRank>("ncclCommInitRank")(&communicator_,
                                                             static_cast<int>(ranks().count()), id,
                                                             static_cast<int>(ranks().rank())),
          "ncclCommInitRank");
    return communicator_;
  }

  void check(int result, const char* call) const {
    if (result == 0) return;
    throw Failed(fmt::format("{}: {}", call,
                             library_.require<GetErrorString>("ncclGetErrorString")(result)));
  }

 private:
  std::string name_;
  Library library_;
  void* communicator_ = nullptr;

 public:
  const Reduce all_reduce = library_.require<Reduce>("ncclAllReduce");
  const Reduce reduce_scatter = library_.require<Reduce>("ncclReduceScatter");
  const AllGather all_gather = library_.require<AllGather>("ncclAllGather");
  const Send send = library_.require<Send>("ncclSend");
  const Recv recv = library_.require<Recv>("ncclRecv");
  const Group group_start = library_.require<Group>("ncclGroupStart");
  const Group group_end = library_.require<Group>("ncclGroupEnd");
};

Nccl& for_cuda() {
  static Nccl library("NCCL", {"libnccl.so.2"}, "ASSAY_NCCL_LIBRARY");
  return library;
}

Nccl& for_hip() {
  static Nccl library(
      "RCCL",
      {"librccl.so.1", environment("ROCM_PATH").value_or("/opt/rocm") + "/lib/librccl.so.1"},
      "ASSAY_RCCL_LIBRARY");
  return library;
}

using OpenNccl = Nccl& (*)();

Datatype datatype_of(assay_dtype dtype) {
  switch (dtype) {
    case ASSAY_F16: return float16;
    case ASSAY_BF16: return bfloat16;
    case ASSAY_F64: return float64;
    default: return float32;
  }
}

class NcclCollective : public Operation {
 public:
  static Value accept(const Job& /*job*/, Collective /*kind*/, OpenNccl /*open*/) { return {}; }

  NcclCollective(const Job& job, const Value& /*knobs*/, Collective kind, OpenNccl open)
      : nccl_(open()),
        shape_(kind, job.params()),
        send_(job.address<char>("send")),
        recv_(job.address<char>("recv")),
        stream_(job.native_handle("queue")),
        token_(job.native(job.workspace(sizeof(float)))) {
    set_rank_barrier(*this);
  }

  /// No rank has a sum before all have given their part.
  void barrier() const {
    nccl_.check(nccl_.all_reduce(token_, token_, 1, float32, sum, all_, stream_), "ncclAllReduce");
  }

  void enqueue() override {
    const uint64_t count = shape_.count;
    switch (shape_.kind) {
      case Collective::all_reduce:
        return nccl_.check(nccl_.all_reduce(send_, recv_, count, type_, sum, all_, stream_),
                           "ncclAllReduce");
      case Collective::reduce_scatter:
        return nccl_.check(nccl_.reduce_scatter(send_, recv_, count, type_, sum, all_, stream_),
                           "ncclReduceScatter");
      case Collective::all_gather:
        return nccl_.check(nccl_.all_gather(send_, recv_, count, type_, all_, stream_),
                           "ncclAllGather");
      case Collective::all_to_all:
      case Collective::send_recv: return enqueue_group();
    }
  }

 private:
  void enqueue_group() const {
    nccl_.check(nccl_.group_start(), "ncclGroupStart");
    if (shape_.kind == Collective::send_recv) {
      exchange(0, shape_.next(rank_), shape_.previous(rank_));
    } else {
      for (uint64_t peer = 0; peer < shape_.ranks; ++peer) exchange(peer, peer, peer);
    }
    nccl_.check(nccl_.group_end(), "ncclGroupEnd");
  }

  void exchange(uint64_t part, uint64_t to, uint64_t from) const {
    const uint64_t offset = part * shape_.count * dtype_bytes(shape_.dtype);
    nccl_.check(
        nccl_.send(send_ + offset, shape_.count, type_, static_cast<int>(to), all_, stream_),
        "ncclSend");
    nccl_.check(
        nccl_.recv(recv_ + offset, shape_.count, type_, static_cast<int>(from), all_, stream_),
        "ncclRecv");
  }

  Nccl& nccl_;
  CollectiveParams shape_;
  const char* send_;
  char* recv_;
  void* stream_;
  void* token_;
  void* all_ = nccl_.communicator();
  Datatype type_ = datatype_of(shape_.dtype);
  uint64_t rank_ = ranks().rank();
};

template <OpenNccl Open>
void add_nccl(Plugin& plugin, const char* backend, const char* help) {
  for (const Collective kind : all_collectives) {
    plugin.add(ASSAY_SOLUTION,
               make_solution<NcclCollective>({.name = "nccl",
                                              .help = help,
                                              .workload = name_of(kind),
                                              .backend = backend,
                                              .library = [] { return Open().version(); }},
                                             kind, Open));
  }
}

}  // namespace
}  // namespace assay::nccl

ASSAY_PLUGIN(plugin) {
  using namespace assay::nccl;
  add_nccl<for_cuda>(plugin, "cuda", "NVIDIA's NCCL");
  add_nccl<for_hip>(plugin, "hip", "AMD's RCCL");
}
