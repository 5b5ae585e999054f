#include "mpi_library.hpp"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include <assay/ranks.hpp>

#include "common/files.hpp"
#include "common/words.hpp"

namespace assay::mpi {
namespace {

/// Longer than either ABI's longest version or error.
using MpiText = std::array<char, 8193>;

/// A library speaks only to its own kind of launcher, whose variables say which that is.
Words library_names() {
  if (environment("OMPI_COMM_WORLD_RANK")) return {"libmpi.so.40"};
  if (environment("MPI_LOCALRANKID")) return {"libmpi.so.12", "libmpich.so.12"};
  if (environment("PMI_RANK")) return {"libmpi.so.12", "libmpich.so.12", "libmpi.so.40"};
  return {"libmpi.so.40", "libmpi.so.12", "libmpich.so.12"};
}

/// Those beside mpirun come first. Conda and Spack set only the PATH, so the loader would find the
/// system's, which has the same name in Open MPI 3, 4 and 5.
Words library_files() {
  if (const auto file = environment("ASSAY_MPI_LIBRARY")) return {*file};
  const Words names = library_names();
  Words files;
  if (const auto launcher = find_program("mpirun")) {
    const std::string prefix = folder_of(folder_of(real_path(*launcher)));
    for (const std::string& name : names) {
      for (const char* folder : {"lib64", "lib"}) {
        if (const auto file = fmt::format("{}/{}/{}", prefix, folder, name); exists(file))
          files.push_back(file);
      }
    }
  }
  files.insert(files.end(), names.begin(), names.end());
  return files;
}

}  // namespace

Mpi::Mpi()
    : library_(library_files(),
               "install or load Open MPI or MPICH, or name its library in ASSAY_MPI_LIBRARY") {}

const Mpi& Mpi::get() {
  static const Mpi mpi;
  return mpi;
}

std::string Mpi::version() const {
  MpiText text{};
  int length = 0;
  library_.require<int (*)(char*, int*)>("MPI_Get_library_version")(text.data(), &length);
  std::string line = text.data();
  line.resize(std::min(line.size(), line.find_first_of(",\n")));
  std::ranges::replace(line, '\t', ' ');
  Words words = split(line, ' ');
  std::erase_if(words, [](const std::string& word) { return word.empty() || word == "Version:"; });
  return join(words, " ");
}

bool Mpi::reaches(const std::string& backend) const {
  if (backend == "cpu") return true;
  const std::string name = backend == "hip" && is_open_mpi_ ? "rocm" : backend;
  const auto query = library_.find<int (*)()>(fmt::format("MPIX_Query_{}_support", name).c_str());
  communicator();  // The answer holds only once MPI has started.
  return query != nullptr && query() != 0;
}

Handle Mpi::communicator() const {
  static const Handle all = start();
  return all;
}

void Mpi::progress() const {
  constexpr int unused_tag = 1;
  int has_come = 0;
  probe_(static_cast<int>((ranks().rank() + 1) % ranks().count()), unused_tag, communicator(),
         &has_come, no_status);
}

Handle Mpi::datatype(assay_dtype dtype) const {
  if (dtype == ASSAY_F32) return constant("ompi_mpi_float", 0x4c00040a);
  if (dtype == ASSAY_F64) return constant("ompi_mpi_double", 0x4c00080b);
  return constant("ompi_mpi_short", 0x4c000203);
}

Handle Mpi::constant(const char* in_open_mpi, Handle in_mpich) const {
  return is_open_mpi_ ? reinterpret_cast<Handle>(library_.require<void*>(in_open_mpi)) : in_mpich;
}

Handle Mpi::start() const {
  // The host's other threads run only between calls. Asking for any would cost each call locks.
  check(library_.require<int (*)(int*, char***)>("MPI_Init")(nullptr, nullptr), "MPI_Init");
  const Handle world = constant("ompi_mpi_comm_world", 0x44000000);
  check(library_.require<int (*)(Handle, Handle)>("MPI_Comm_set_errhandler")(
            world, constant("ompi_mpi_errors_return", 0x54000001)),
        "MPI_Comm_set_errhandler");
  int size = 0;
  check(library_.require<int (*)(Handle, int*)>("MPI_Comm_size")(world, &size), "MPI_Comm_size");
  if (static_cast<uint32_t>(size) != ranks().count()) {
    throw Failed(fmt::format(
        "{} sees {} of the {} ranks, so it does not speak to this launcher; name the launcher's "
        "library in ASSAY_MPI_LIBRARY, or give srun its --mpi",
        library_.file(), size, ranks().count()));
  }
  union {
    Handle address = 0;
    uint32_t number;
  } ordered;
  check(library_.require<int (*)(Handle, int, int, void*)>("MPI_Comm_split")(
            world, 0, static_cast<int>(ranks().rank()), &ordered),
        "MPI_Comm_split");
  return is_open_mpi_ ? ordered.address : ordered.number;
}

void Mpi::fail(int result, const char* call) const {
  MpiText text{};
  int length = 0;
  library_.require<int (*)(int, char*, int*)>("MPI_Error_string")(result, text.data(), &length);
  throw Failed(fmt::format("{}: {}", call, text.data()));
}

}  // namespace assay::mpi
