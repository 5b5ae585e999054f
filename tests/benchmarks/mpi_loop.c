/* usage: mpirun mpi_loop WORKLOAD:BYTES...
 * Prints the nanoseconds of one call of each, as a plain loop times it: a barrier, then calls back
 * to back at least 16 of them and for 50 ms, and the slowest rank's mean. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

static int rank, ranks;

/* From 2 MiB on, in fresh huge pages, as the cpu backend's buffers are. They are never freed, which
 * would change how malloc serves MPI's own buffers. */
static float* allocate(size_t bytes) {
  const size_t huge = 2 << 20;
  char* mapped = mmap(NULL, bytes + huge, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON, -1, 0);
  float* buffer = (float*)(mapped + huge - (size_t)mapped % huge);
  if (bytes >= huge) madvise(buffer, bytes, MADV_HUGEPAGE);
  for (size_t i = 0; i < bytes / sizeof(float); ++i) buffer[i] = (float)(i % 7);
  return buffer;
}

static void call(int kind, const float* send, float* recv, int count) {
  const int part = count / ranks;
  MPI_Comm all = MPI_COMM_WORLD;
  if (kind == 0) MPI_Allreduce(send, recv, count, MPI_FLOAT, MPI_SUM, all);
  if (kind == 1) MPI_Allgather(send, part, MPI_FLOAT, recv, part, MPI_FLOAT, all);
  if (kind == 2) MPI_Reduce_scatter_block(send, recv, part, MPI_FLOAT, MPI_SUM, all);
  if (kind == 3) MPI_Alltoall(send, part, MPI_FLOAT, recv, part, MPI_FLOAT, all);
  if (kind == 4)
    MPI_Sendrecv(send, count, MPI_FLOAT, (rank + 1) % ranks, 0, recv, count, MPI_FLOAT,
                 (rank + ranks - 1) % ranks, 0, all, MPI_STATUS_IGNORE);
}

int main(int count, char** arguments) {
  const char* names[] = {"all_reduce", "all_gather", "reduce_scatter", "all_to_all", "send_recv"};
  MPI_Init(&count, &arguments);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  for (int at = 1; at < count; ++at) {
    int kind = 0;
    while (kind < 4 && strncmp(arguments[at], names[kind], strlen(names[kind])) != 0) ++kind;
    const int bytes = atoi(strchr(arguments[at], ':') + 1);
    float* send = allocate((size_t)bytes);
    float* recv = allocate((size_t)bytes);
    double seconds = 0;
    long calls = 2;
    while (seconds < 0.05 || calls < 16) { /* The shorter loops warm it up. */
      calls *= 2;
      MPI_Barrier(MPI_COMM_WORLD);
      const double start = MPI_Wtime();
      for (long done = 0; done < calls; ++done) call(kind, send, recv, bytes / 4);
      const double own = MPI_Wtime() - start;
      MPI_Allreduce(&own, &seconds, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    }
    if (rank == 0) printf("%f\n", 1e9 * seconds / (double)calls);
  }
  MPI_Finalize();
  return 0;
}
