/* An MPI library that is the real one, which it is linked with, but for the sizes that meet a fate
 * on the node n2. Both ABIs pass a handle in one register. */
#include <signal.h>
#include <stdint.h>
#include <string.h>
#include <unistd.h>

int PMPI_Sendrecv(const void*, int, uintptr_t, int, int, void*, int, uintptr_t, int, int, uintptr_t,
                  void*);
int PMPI_Recv(void*, int, uintptr_t, int, int, uintptr_t, void*);
int PMPI_Bsend(const void*, int, uintptr_t, int, int, uintptr_t);
int PMPI_Buffer_attach(void*, int);

int MPI_Sendrecv(const void* send, int count, uintptr_t type, int to, int tag, float* recv,
                 int recv_count, uintptr_t recv_type, int from, int recv_tag, uintptr_t all,
                 void* status) {
  static int calls;
  char node[64] = "";
  gethostname(node, sizeof node - 1);
  const int is_fated = count < 10 && strcmp(node, "n2") == 0 && ++calls > 3;
  if (count == 20000 && strcmp(node, "n2") == 0) {
    /* Any send may be buffered. One of this size then goes on only in a later call. */
    static char buffer[1 << 20];
    if (calls++ == 0) PMPI_Buffer_attach(buffer, sizeof buffer);
    PMPI_Recv(recv, recv_count, recv_type, from, recv_tag, all, status);
    return PMPI_Bsend(send, count, type, to, tag, all);
  }
  if (is_fated && count == 1) raise(SIGKILL);
  if (is_fated && count == 2) pause();
  const int result = PMPI_Sendrecv(send, count, type, to, tag, recv, recv_count, recv_type, from,
                                   recv_tag, all, status);
  if (is_fated && count == 3) recv[1] = -recv[1];
  return result;
}
