// What it takes to have another process start a child for us. The functions throw Failed.
#pragma once

#include <string>
#include <vector>

#include "common/descriptor.hpp"

namespace assay::host {

/// While it lives, a descendant whose parent ends becomes our child.
struct OrphanAdoption {
  OrphanAdoption();
  OrphanAdoption(const OrphanAdoption&) = delete;
  OrphanAdoption& operator=(const OrphanAdoption&) = delete;
  ~OrphanAdoption();
};

/// Through a socket, with a short text.
void send_descriptors(int socket, std::string text, const std::vector<int>& descriptors);

struct PassedDescriptors {
  std::string text;
  std::vector<Descriptor> descriptors;  ///< None once the other end has closed.
};
PassedDescriptors receive_descriptors(int socket, size_t most);

}  // namespace assay::host
