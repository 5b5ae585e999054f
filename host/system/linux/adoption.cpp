#include "host/system/adoption.hpp"

#include <cerrno>
#include <cstring>

#include <sys/prctl.h>
#include <sys/socket.h>

namespace assay::host {
namespace {

struct SocketMessage {
  SocketMessage(std::string& text, size_t descriptors)
      : part{text.data(), text.size()}, control(CMSG_SPACE(descriptors * sizeof(int))) {
    header.msg_iov = &part;
    header.msg_iovlen = 1;
    header.msg_control = control.data();
    header.msg_controllen = control.size();
  }

  iovec part;
  std::vector<char> control;
  msghdr header{};
};

}  // namespace

OrphanAdoption::OrphanAdoption() {
  if (prctl(PR_SET_CHILD_SUBREAPER, 1) != 0) fail_system("cannot adopt a worker");
}

OrphanAdoption::~OrphanAdoption() { prctl(PR_SET_CHILD_SUBREAPER, 0); }

void send_descriptors(int socket, std::string text, const std::vector<int>& descriptors) {
  const size_t bytes = descriptors.size() * sizeof(int);
  SocketMessage message(text, descriptors.size());
  auto* rights = reinterpret_cast<cmsghdr*>(message.control.data());
  rights->cmsg_level = SOL_SOCKET;
  rights->cmsg_type = SCM_RIGHTS;
  rights->cmsg_len = CMSG_LEN(bytes);
  std::memcpy(CMSG_DATA(rights), descriptors.data(), bytes);
  if (sendmsg(socket, &message.header, MSG_NOSIGNAL) < 0) fail_system("cannot pass descriptors");
}

PassedDescriptors receive_descriptors(int socket, size_t most) {
  PassedDescriptors passed{std::string(4096, '\0'), {}};
  SocketMessage message(passed.text, most);
  ssize_t length = 0;
  while ((length = recvmsg(socket, &message.header, 0)) < 0) {
    if (errno != EINTR) fail_system("cannot receive descriptors");
  }
  passed.text.resize(static_cast<size_t>(length));
  const cmsghdr* rights = CMSG_FIRSTHDR(&message.header);
  for (size_t at = 0; rights != nullptr && CMSG_LEN(at) < rights->cmsg_len; at += sizeof(int)) {
    int number = -1;
    std::memcpy(&number, CMSG_DATA(rights) + at, sizeof number);
    passed.descriptors.emplace_back(number);
  }
  return passed;
}

}  // namespace assay::host
