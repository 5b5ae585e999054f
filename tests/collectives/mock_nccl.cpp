// A stand-in for NCCL and RCCL that moves data between the mock driver's devices, on their streams.
// It is built with the real nccl.h, which holds the solution's own declarations to account.
//
// Like the real one it refuses two ranks on one device, and a send or a receive outside a group,
// where a ring of them would wait for ever.
#include <optional>
#include <set>
#include <utility>

#include <cuda.h>
#include <nccl.h>

#include "exchange.hpp"
#include "plugins/solutions/nccl/nccl_api.hpp"
#include "tests/plugins/backends/cuda/mock_driver.hpp"

using assay::test::Numbers;

struct ncclComm : assay::test::Exchange {
  using Exchange::Exchange;
};

static_assert(sizeof(ncclUniqueId) == sizeof(assay::nccl::UniqueId) && ncclSuccess == 0);

namespace {

struct Transfer {
  void* data;
  size_t count;
  assay_dtype dtype;
  size_t peer;
};

struct OpenGroup {
  std::vector<Transfer> sends;
  std::vector<Transfer> receives;
  ncclComm_t all = nullptr;
  cudaStream_t stream = nullptr;
};
std::optional<OpenGroup> group;

assay_dtype dtype_of(ncclDataType_t type) {
  switch (type) {
    case ncclFloat16: return ASSAY_F16;
    case ncclBfloat16: return ASSAY_BF16;
    case ncclFloat32: return ASSAY_F32;
    case ncclFloat64: return ASSAY_F64;
    default: return ASSAY_I8;
  }
}

void* reach(const void* address, size_t count, ncclDataType_t type) {
  return mock_driver().reach(address, count * assay::dtype_bytes(dtype_of(type)));
}

ncclResult_t enqueue(cudaStream_t stream, std::function<void()> work) {
  return mock_driver().enqueue(stream, std::move(work)) == 0 ? ncclSuccess : ncclUnhandledCudaError;
}

ncclResult_t collective(const void* send, size_t sent, void* recv, size_t received,
                        ncclDataType_t type, ncclComm_t all, cudaStream_t stream,
                        const std::function<Numbers(const std::vector<Numbers>&)>& answer) {
  const void* from = reach(send, sent, type);
  void* to = reach(recv, received, type);
  if (from == nullptr || to == nullptr) return ncclInvalidArgument;
  return enqueue(stream, [=, dtype = dtype_of(type)] {
    assay::encode(dtype, answer(all->gather(assay::test::numbers_at(from, dtype, sent))), to);
  });
}

ncclResult_t add(std::vector<Transfer> OpenGroup::*list, const void* address, size_t count,
                 ncclDataType_t type, int peer, ncclComm_t all, cudaStream_t stream) {
  if (!group) return ncclInvalidUsage;
  void* data = reach(address, count, type);
  if (data == nullptr || static_cast<size_t>(peer) >= all->ranks()) return ncclInvalidArgument;
  ((*group).*list).push_back({data, count, dtype_of(type), static_cast<size_t>(peer)});
  group->all = all;
  group->stream = stream;
  return ncclSuccess;
}

void carry_out(const OpenGroup& transfers) {
  for (size_t receiver = 0; receiver < transfers.all->ranks(); ++receiver) {
    Numbers own;
    for (const Transfer& send : transfers.sends) {
      if (send.peer == receiver) own = assay::test::numbers_at(send.data, send.dtype, send.count);
    }
    const auto sent = transfers.all->gather(own);
    for (const Transfer& recv : transfers.receives) {
      if (receiver == transfers.all->rank()) assay::encode(recv.dtype, sent[recv.peer], recv.data);
    }
  }
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
ncclResult_t ncclGetVersion(int* version) { return *version = NCCL_VERSION(2, 27, 5), ncclSuccess; }

const char* ncclGetErrorString(ncclResult_t result) {
  return result == ncclInvalidUsage ? "invalid usage" : "invalid argument";
}

ncclResult_t ncclGetUniqueId(ncclUniqueId* id) {
  std::memset(id, 0xa5, sizeof *id);  // A real one is not text.
  const std::string path = ncclComm::create();
  std::memcpy(id->internal + 64, path.c_str(), path.size() + 1);
  return ncclSuccess;
}

ncclResult_t ncclCommInitRank(ncclComm_t* all, int ranks, ncclUniqueId id, int rank) {
  *all = new ncclComm(id.internal + 64, static_cast<uint64_t>(rank), static_cast<uint64_t>(ranks));
  CUcontext current = nullptr;
  cuCtxGetCurrent(&current);
  CUdevice device = 0;
  for (CUcontext each = nullptr;
       cuDevicePrimaryCtxRetain(&each, device) == CUDA_SUCCESS && each != current;)
    ++device;
  const auto devices = (*all)->gather({static_cast<double>(device)});
  return std::set(devices.begin(), devices.end()).size() == devices.size() ? ncclSuccess
                                                                           : ncclInvalidUsage;
}

ncclResult_t ncclAllReduce(const void* send, void* recv, size_t count, ncclDataType_t type,
                           ncclRedOp_t op, ncclComm_t all, cudaStream_t stream) {
  if (op != ncclSum) return ncclInvalidArgument;
  return collective(send, count, recv, count, type, all, stream, [=](const auto& sent) {
    return assay::test::sum_of(sent, dtype_of(type), 0, count);
  });
}

ncclResult_t ncclReduceScatter(const void* send, void* recv, size_t count, ncclDataType_t type,
                               ncclRedOp_t op, ncclComm_t all, cudaStream_t stream) {
  if (op != ncclSum) return ncclInvalidArgument;
  return collective(send, count * all->ranks(), recv, count, type, all, stream,
                    [=](const auto& sent) {
                      return assay::test::sum_of(sent, dtype_of(type), all->rank() * count, count);
                    });
}

ncclResult_t ncclAllGather(const void* send, void* recv, size_t count, ncclDataType_t type,
                           ncclComm_t all, cudaStream_t stream) {
  return collective(send, count, recv, count * all->ranks(), type, all, stream,
                    [=](const auto& sent) { return assay::test::parts_of(sent, 0, count); });
}

ncclResult_t ncclSend(const void* send, size_t count, ncclDataType_t type, int peer, ncclComm_t all,
                      cudaStream_t stream) {
  return add(&OpenGroup::sends, send, count, type, peer, all, stream);
}

ncclResult_t ncclRecv(void* recv, size_t count, ncclDataType_t type, int peer, ncclComm_t all,
                      cudaStream_t stream) {
  return add(&OpenGroup::receives, recv, count, type, peer, all, stream);
}

ncclResult_t ncclGroupStart() { return group.emplace(), ncclSuccess; }

ncclResult_t ncclGroupEnd() {
  if (!group) return ncclInvalidUsage;
  const OpenGroup ended = std::exchange(group, std::nullopt).value();
  return enqueue(ended.stream, [ended] { carry_out(ended); });
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
