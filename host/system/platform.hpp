// What the host needs of the operating system beyond POSIX. The folder linux/ has the definitions,
// and a port adds a folder like it, here and in common/.
#pragma once

#include <bitset>
#include <cstdint>
#include <optional>
#include <string>

#include "common/descriptor.hpp"
#include "common/words.hpp"

namespace assay::host {

// This process.

/// A path that opens this very executable, even after its file has been replaced.
std::string running_executable();
/// The name that `ps` and `top` show.
void set_process_name(const char* name);
/// Has the system kill this process, with its group if it heads one, once every writer of the pipe
/// has closed it. Nothing may be written to the pipe.
void die_when_closed(int pipe_reader);
/// When memory runs out, the system is to kill this process before others.
void raise_oom_score();
void close_descriptors_from(int first);

// CPUs.

using CpuSet = std::bitset<1024>;
/// Those that the calling thread may run on. None if that cannot be learnt.
CpuSet allowed_cpus() noexcept;
/// Keeps the calling thread on them, and the threads that it starts. An empty set changes nothing.
void pin_thread(const CpuSet& cpus);
/// Those nearest to a PCI address. None if that is not known.
CpuSet cpus_near(const std::string& pci_address);

// Memory.

std::optional<uint64_t> total_memory_bytes();
std::optional<uint64_t> available_memory_bytes();
/// The most that this process has had resident.
std::optional<uint64_t> peak_memory_bytes();
/// Starts that peak again from the present size. Returns whether it could.
bool reset_peak_memory();

// Locks that hold between all users of a machine, need no folder, and end with their process.

/// The lock is held until the descriptor closes. Nothing while another has it. Throws Failed.
std::optional<Descriptor> try_machine_lock(const std::string& name);
/// The id of the process that has it, if that can be learnt.
std::optional<int> machine_lock_holder(const std::string& name);

// Files.

/// Gives `to` the access control list of the file at `from`, or none if that has none. Returns
/// whether it could.
bool copy_access_list(const std::string& from, int to);

/// A fault of a shared library that the system's loader explains badly: it says that one for
/// another processor does not exist, and it crashes on one that is cut short.
std::optional<std::string> diagnose_library(const std::string& path);
/// The names that a shared library defines for others. Throws Unsupported if they cannot be read.
Words exported_symbols(const std::string& path);

}  // namespace assay::host
