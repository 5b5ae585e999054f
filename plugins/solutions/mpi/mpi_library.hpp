// The few calls that the solution makes, in whichever MPI started this process.
//
// Open MPI's handles are addresses of its globals. Those of MPICH, and of all that share its ABI,
// such as Intel's, Cray's and MVAPICH, are fixed numbers. Both pass in one register, so one set of
// declarations serves both, and building needs neither's header.
#pragma once

#include <cstdint>
#include <string>

#include <assay/dtype.hpp>
#include <assay/library.hpp>

namespace assay::mpi {

using Handle = uintptr_t;

class Mpi {
 public:
  /// Throws Unavailable.
  static const Mpi& get();

  std::string version() const;
  /// Whether it takes that backend's device memory.
  bool reaches(const std::string& backend) const;
  /// All the ranks, in the host's order. The first call starts MPI.
  Handle communicator() const;
  /// A type of that width. It is only of that kind for f32 and f64.
  Handle datatype(assay_dtype dtype) const;
  /// Lets it send what an earlier call left in its buffers.
  void progress() const;
  void check(int result, const char* call) const {
    if (result != 0) fail(result, call);
  }

 private:
  Mpi();
  Handle constant(const char* in_open_mpi, Handle in_mpich) const;
  Handle start() const;
  [[noreturn]] void fail(int result, const char* call) const;

  Library library_;
  using Probe = int (*)(int from, int tag, Handle communicator, int* has_come, void* status);
  const Probe probe_ = library_.require<Probe>("MPI_Iprobe");
  bool is_open_mpi_ = library_.find<void*>("ompi_mpi_comm_world") != nullptr;

 public:
  using Reduction = int (*)(const void* send, void* recv, int count, Handle type, Handle op,
                            Handle communicator);
  using Exchange = int (*)(const void* send, int send_count, Handle send_type, void* recv,
                           int recv_count, Handle recv_type, Handle communicator);
  using SendRecv = int (*)(const void* send, int send_count, Handle send_type, int to, int send_tag,
                           void* recv, int recv_count, Handle recv_type, int from, int recv_tag,
                           Handle communicator, void* status);
  using Barrier = int (*)(Handle communicator);

  const Reduction all_reduce = library_.require<Reduction>("MPI_Allreduce");
  const Reduction reduce_scatter = library_.require<Reduction>("MPI_Reduce_scatter_block");
  const Exchange all_gather = library_.require<Exchange>("MPI_Allgather");
  const Exchange all_to_all = library_.require<Exchange>("MPI_Alltoall");
  const SendRecv send_recv = library_.require<SendRecv>("MPI_Sendrecv");
  const Barrier barrier = library_.require<Barrier>("MPI_Barrier");
  const Handle sum = constant("ompi_mpi_op_sum", 0x58000003);
  void* const no_status = reinterpret_cast<void*>(uintptr_t{is_open_mpi_ ? 0U : 1U});
};

}  // namespace assay::mpi
