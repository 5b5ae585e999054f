/* For collectives: operations that several processes, the ranks, carry out together.
 *
 * A workload is a collective if it has an integer parameter whose `unit` is ASSAY_UNIT_RANKS. The
 * host starts that many ranks, each on a device. All pose the same problem, create the same
 * solution and run the same operations. Each fills its inputs from a seed of its own, and checks
 * its own outputs. Unless users set the parameter, it is the number of devices, and at least 2. */
#ifndef ASSAY_RANKS_H
#define ASSAY_RANKS_H

#include <assay/base.h>
#include <assay/workload.h>

ASSAY_BEGIN_C

#define ASSAY_RANKS "assay.ranks/1"
#define ASSAY_UNIT_RANKS "ranks"

/* A service. */
typedef struct assay_ranks {
  uint64_t size;
  /* This process's number, and how many there are. They hold from the `pose` of a case that runs to
   * the end of the process. Elsewhere, as in planning, they are 0 and 1. */
  uint32_t (*rank)(void);
  uint32_t (*count)(void);

  /* For a workload's `check` and its tasks: the evidence's `read_input`, of any rank. */
  assay_status (*read_input)(uint32_t rank, const assay_elements* into, const assay_sink* sink);

  /* Gives every rank the bytes of rank 0, such as a communicator's id. All must call it. It is
   * slow, so it is for `create`. */
  assay_status (*broadcast)(void* data, uint64_t bytes, const assay_sink* sink);
  /* Call it in `create`. Before each sample the host calls `barrier` on every rank and waits for
   * the device. Without one the ranks start up to a network's round trip apart, which a sample
   * includes.
   */
  void (*set_barrier)(assay_status (*barrier)(void* context, const assay_sink* sink),
                      void* context);
  /* Says that mpirun or srun must start the ranks of the solution whose `data` this is, even on one
   * machine. The launcher numbers them its own way. Call it before handing over the table. */
  void (*require_launcher)(const void* data);
  /* For a library that moves data only while it is being called, as MPI may: a send can return with
   * its data still here. From now on the host calls `progress` while this rank waits for others. */
  void (*set_progress)(void (*progress)(void));
} assay_ranks;
ASSAY_PIN(assay_ranks, set_progress, 56);

ASSAY_END_C
#endif
