// The collectives, as one blocking call of MPI each.
#include <climits>

#include <assay/ranks.hpp>
#include <assay/solution.hpp>

#include "mpi_library.hpp"
#include "plugins/workloads/params/collective.hpp"

namespace assay::mpi {
namespace {

class MpiCollective : public Operation {
 public:
  static Value accept(const Job& job, Collective kind) {
    const CollectiveParams shape(kind, job.params());
    if (shape.sums() && dtype_bytes(shape.dtype) == 2)
      throw Unsupported("MPI sums only f32 and f64");
    if (shape.count > INT_MAX) throw Unsupported("MPI counts at most 2^31 - 1 elements");
    return {};
  }

  MpiCollective(const Job& job, const Value& /*knobs*/, Collective kind)
      : shape_(kind, job.params()), send_(job.address("send")), recv_(job.address("recv")) {
    if (!mpi_.reaches(job.backend().name))
      throw Unsupported(mpi_.version() + " cannot reach the memory of " + job.backend().name);
    flags = ASSAY_OPERATION_SYNCHRONISES | ASSAY_OPERATION_NOT_REPLAYABLE;
    set_rank_barrier(*this);
    ranks().set_progress([] { Mpi::get().progress(); });
  }

  void barrier() const { mpi_.check(mpi_.barrier(all_), "MPI_Barrier"); }

  void enqueue() override {
    const auto count = static_cast<int>(shape_.count);
    switch (shape_.kind) {
      case Collective::all_reduce:
        return mpi_.check(mpi_.all_reduce(send_, recv_, count, type_, mpi_.sum, all_),
                          "MPI_Allreduce");
      case Collective::reduce_scatter:
        return mpi_.check(mpi_.reduce_scatter(send_, recv_, count, type_, mpi_.sum, all_),
                          "MPI_Reduce_scatter_block");
      case Collective::all_gather:
        return mpi_.check(mpi_.all_gather(send_, count, type_, recv_, count, type_, all_),
                          "MPI_Allgather");
      case Collective::all_to_all:
        return mpi_.check(mpi_.all_to_all(send_, count, type_, recv_, count, type_, all_),
                          "MPI_Alltoall");
      case Collective::send_recv:
        return mpi_.check(mpi_.send_recv(send_, count, type_, next_, 0, recv_, count, type_,
                                         previous_, 0, all_, mpi_.no_status),
                          "MPI_Sendrecv");
    }
  }

 private:
  const Mpi& mpi_ = Mpi::get();
  CollectiveParams shape_;
  const void* send_;
  void* recv_;
  Handle all_ = mpi_.communicator();
  Handle type_ = mpi_.datatype(shape_.dtype);
  int next_ = static_cast<int>(shape_.next(ranks().rank()));
  int previous_ = static_cast<int>(shape_.previous(ranks().rank()));
};

}  // namespace
}  // namespace assay::mpi

ASSAY_PLUGIN(plugin) {
  using namespace assay;
  for (const Collective kind : all_collectives) {
    for (const char* backend : {"cpu", "cuda", "hip"}) {
      const assay_solution* table =
          make_solution<mpi::MpiCollective>({.name = "mpi",
                                             .help = "Open MPI, or an MPI with MPICH's ABI",
                                             .workload = name_of(kind),
                                             .backend = backend,
                                             .library = [] { return mpi::Mpi::get().version(); }},
                                            kind);
      ranks().require_launcher(table->data);
      plugin.add(ASSAY_SOLUTION, table);
    }
  }
}
