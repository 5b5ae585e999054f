// The part of nccl.h that the solution uses. RCCL has the same names and numbers, and both have
// kept them since 2.10, so building needs neither's header. The tests hold this against nccl.h.
#pragma once

#include <array>
#include <cstddef>

namespace assay::nccl {

struct UniqueId {
  std::array<char, 128> bytes;
};
enum Datatype : int { float16 = 6, float32 = 7, float64 = 8, bfloat16 = 9 };
enum Reduction : int { sum = 0 };

// Each returns 0 for success.
using GetVersion = int (*)(int* version);
using GetUniqueId = int (*)(UniqueId* id);
using CommInitRank = int (*)(void** communicator, int ranks, UniqueId id, int rank);
using Reduce = int (*)(const void* send, void* recv, size_t count, Datatype type, Reduction op,
                       void* communicator, void* stream);
using AllGather = int (*)(const void* send, void* recv, size_t count, Datatype type,
                          void* communicator, void* stream);
using Send = int (*)(const void* send, size_t count, Datatype type, int peer, void* communicator,
                     void* stream);
using Recv = int (*)(void* recv, size_t count, Datatype type, int peer, void* communicator,
                     void* stream);
using Group = int (*)();
using GetErrorString = const char* (*)(int result);

}  // namespace assay::nccl
