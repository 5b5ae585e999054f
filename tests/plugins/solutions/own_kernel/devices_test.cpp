// Kernels on PoCL and lavapipe; CUDA on a stand-in for its driver, and on a card.
#include <assay/error.hpp>

#include "desk.hpp"
#include "tests/support/rig.hpp"

namespace assay::test {
namespace {

using testing::ElementsAre;

[[maybe_unused]] constexpr const char* shape = "grid: ['ceil_div(n, BLOCK)'], block: [BLOCK], ";

/// One solution of `add` for each list of arguments.
[[maybe_unused]] Words with_args(const std::string& file, const Words& lists) {
  const std::string keys = "source: " + file + ", " + shape + "knobs: {BLOCK: 64}, entry: add";
  Words solutions;
  for (const std::string& args : lists) {
    const std::string name = "name: s" + std::to_string(solutions.size());
    solutions.push_back(join({name, keys, "args: [" + args + "]"}));
  }
  return solutions;
}

#ifdef HAS_OPENCL
constexpr const char* opencl_add = R"(
kernel void add(global const float* a, global const float* b, global float* c, int n) {
  const int i = get_group_id(0) * BLOCK + get_local_id(0);
  if (i < n) c[i] = a[i] + b[i] + OFF;
})";

TEST(OwnOpenCl, AnEditedOrShadowedHeaderIsSeenAndNoEditIsNoCompile) {
  const Desk desk("backends: opencl\ndevices: 0");
  desk.write("k.cl", std::string("#include \"outer.h\"") + opencl_add);
  desk.write("outer.h", "#include \"inner.h\"");
  desk.write("my headers/inner.h", "#define OFF 0");
  desk.write_where_it_starts("inner.h", "#error another file of that name");
  const Words mine{with_args("k.cl", {"a, b, c, 'i32:n'"})[0] + ", include: [my headers]"};
  EXPECT_TRUE(has_compiled(desk.run(mine), "k.cl"));
  const Ended again = desk.run(mine);
  EXPECT_THAT(outcomes(again), ElementsAre("ok"));
  EXPECT_FALSE(has_compiled(again, "k.cl"));
  desk.write("my headers/inner.h", "#define OFF 1");
  EXPECT_THAT(outcomes(desk.run(mine)), ElementsAre(Is("wrong")));
  desk.write("inner.h", "#define OFF missing");
  EXPECT_THAT(outcomes(desk.run(mine)), ElementsAre(Is("failed", "é/k.cl:4:")));
}

TEST(OwnOpenCl, AKnobThatTheSourceDefinesAgainFails) {
  const Desk desk("backends: opencl\ndevices: 0");
  desk.write("k.cl", std::string("#define OFF 0\n#define BLOCK 32") + opencl_add);
  EXPECT_THAT(outcomes(desk.run(with_args("k.cl", {"a, b, c, 'i32:n'"}))),
              ElementsAre(Is("failed", "k.cl defines BLOCK again")));
}

TEST(OwnOpenCl, ArgumentsAreHeldToTheParameters) {
  const Desk desk("backends: opencl\ndevices: 0");
  desk.write("k.cl", std::string("#define OFF 0") + opencl_add);
  EXPECT_THAT(
      outcomes(desk.run(with_args(
          "k.cl", {"a, b, c", "a, b, c, 'f32:n'", "a, b, c, 'i64:n'", "a, b, 'i64:n', 'i32:n'"}))),
      ElementsAre(Is("failed", "add takes 4 arguments (a, b, c, n)"), Is("failed", "parameter n"),
                  Is("failed", "parameter n"), Is("failed", "parameter c")));
}

TEST(OwnOpenCl, LaunchesPassAWorkspaceLocalMemoryAndAnAbsentTensor) {
  const Desk desk("backends: opencl\ndevices: 0");
  desk.write("k.cl", R"(
    kernel void copy(global const float* from, global float* to, local float* tile) {
      tile[get_local_id(0)] = from[get_global_id(0)];
      to[get_global_id(0)] = tile[get_local_id(0)];
    }
    kernel void add(global const float* a, global const float* b, global float* c, global int* no) {
      if (no == 0) c[get_global_id(0)] = a[get_global_id(0)] + b[get_global_id(0)];
    })");
  EXPECT_EQ(
      outcome(desk.result(
          "source: k.cl, workspace: 4 * n, launches: [{entry: copy, args: [a, workspace], grid: "
          "n / 8, block: 8, shared_memory: 32B}, {entry: add, args: [workspace, b, c, 'bias?'], "
          "grid: n / 10, block: 10}]")),
      "ok");
}

TEST(OwnOpenCl, LocalArgumentsStandAnywhereAndAreHeldToTheirParameters) {
  const Desk desk("backends: opencl\ndevices: 0");
  desk.write("k.cl", R"(
    kernel void add(local float* first, global const float* a, global const float* b,
                    local float* second, global float* c, int n) {
      const int i = min((int)get_global_id(0), n - 1), mirror = BLOCK - 1 - get_local_id(0);
      first[mirror] = a[i];
      second[mirror] = b[i];
      barrier(CLK_LOCAL_MEM_FENCE);
      c[i] = first[mirror] + second[mirror];
    })");
  EXPECT_THAT(outcomes(desk.run(
                  with_args("k.cl", {"'local:4 * BLOCK', a, b, 'Local: 1KiB', c, 'i32:n'",
                                     "'local:256', a, b, c, 'local:8', 'i32:n'", "a, b, c, 'i32:n'",
                                     "'local:256', a, b, 'local:1GiB', c, 'i32:n'"}))),
              ElementsAre("ok", Is("failed", "parameter 4 of add is a __local pointer"),
                          Is("failed", "local:BYTES"), Is("skipped", "of local memory")));
  desk.write("k.wgsl", "");
  EXPECT_THAT(desk.run(with_args("k.wgsl", {"'local:4'"})).err, HasSubstr("only an OpenCL kernel"));
  EXPECT_THAT(desk.run(with_args("k.cl", {"'local:0'"})).err, HasSubstr("1 or more"));
}
#endif

#ifdef HAS_WGPU
const std::string wgsl_bindings = R"(
  @group(0) @binding(0) var<storage, read> a: array<f32>;
  @group(0) @binding(1) var<storage, read> b: array<f32>;
  @group(0) @binding(2) var<storage, read_write> c: array<f32>;
)";

std::string wgsl_solution(const std::string& name, const std::string& keys) {
  return "name: " + name + ", source: k.wgsl, args: [a, b, c], " + keys;
}

TEST(OwnWgsl, WorkgroupMemoryOfEveryTypeStartsAsZeros) {
  const Desk desk("backends: wgpu\ndevices: 0");
  desk.write("k.wgsl", wgsl_bindings + R"(
    override ROWS = 5u;
    alias Count = atomic<u32>;
    struct Cell { @align(16) sum: vec2<f32>, counts: array<Count, 3>, }
    struct Ids { @builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) at: u32 }
    var<workgroup> cells: array<array<Cell, 2 << 1>, ROWS>;  // fn { var<workgroup> no: No;
    var /* /* { */ */ <workgroup> total: Count;
    fn add(i: u32, at: u32) {
      let before = atomicLoad(&total) + atomicAdd(&cells[at / 4][at % 4].counts[2], 1u);
      workgroupBarrier();
      atomicAdd(&total, 1u);
      cells[at / 4][at % 4].sum.y += a[i];
      c[i] = cells[at / 4][at % 4].sum.y + b[i] + f32(before);
    }
    @compute @workgroup_size(20) fn by_struct(ids: Ids) { add(ids.id.x, ids.at); }
    @compute @workgroup_size(10, 2)
    fn by_parameter(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) at: u32) {
      add(group.x * 20 + at, at);
    }
    @compute @workgroup_size(20)
    fn without(@builtin(global_invocation_id) id: vec3u) { add(id.x, id.x % 20); })");
  EXPECT_THAT(
      outcomes(desk.run({wgsl_solution("s0", "entry: by_struct, grid: 50, block: 20"),
                         wgsl_solution("s1", "entry: by_parameter, grid: 50, block: [10, 2]"),
                         wgsl_solution("s2", "entry: without, grid: 50, block: 20"),
                         wgsl_solution("s3",
                                       "entry: without, grid: 50, block: 20, knobs: "
                                       "{ASSAY_ZERO_WORKGROUP_MEMORY: false}")})),
      ElementsAre("ok", "ok", "ok", Is("wrong")));
}

TEST(OwnWgsl, AKnobSetsAnOverride) {
  const Desk desk("backends: wgpu\ndevices: 0");
  desk.write("k.wgsl", wgsl_bindings + R"(
    @id(7) override WIDTH: u32;
    override SCALE = 3.0;
    override ADDS: bool = false;
    override THREADS = 2 * WIDTH;
    @compute @workgroup_size(THREADS) fn add(@builtin(global_invocation_id) id: vec3u) {
      if ADDS { c[id.x] = (2 * SCALE) * a[id.x] + b[id.x]; }
    })");
  const auto with = [](const char* name, const std::string& width, const std::string& block) {
    return wgsl_solution(name, "entry: add, grid: 100, block: " + block +
                                   ", knobs: {SCALE: 0.5, ADDS: true, WIDTH: " + width + "}");
  };
  EXPECT_THAT(outcomes(desk.run({with("s0", "5", "10"), with("s1", "4", "10"),
                                 with("s2", "5.5", "10"), with("s3", "4096", "8192")})),
              ElementsAre("ok", Is("failed", "make them agree"), Is("failed", "a whole number"),
                          Is("skipped", "limit")));
}

TEST(OwnWgsl, ASourceThatIsNotUtf8IsRefusedByName) {
  const Desk desk("backends: wgpu\ndevices: 0");
  const Words mine{wgsl_solution("mine", "entry: add, grid: 1, block: 1")};
  desk.write("k.wgsl", "\n// Gr\xfc\xdf Gott" + wgsl_bindings);
  EXPECT_THAT(outcomes(desk.run(mine)),
              ElementsAre(Is("failed", "k.wgsl:2: the byte \\xfc is not UTF-8")));
  desk.write("k.wgsl", std::string("/\0/\0", 4));
  EXPECT_THAT(desk.run(mine).err, HasSubstr("UTF-16"));
}

TEST(OwnWgsl, KnobsAreConstantsAndErrorsAndArgumentsAreTheUsers) {
  const Desk desk("backends: wgpu\ndevices: 0");
  const std::string head = R"(struct Scalars { n: u32, one: f32, _spare: u32 }
    @group(0) @binding(0) var<storage, read> a: array<f32>;
    @group(0) @binding(1) var<storage, read> b: array<f32>;
    @group(0) @binding(2) var<storage, read_write> c: array<f32>;
    @group(0) @binding(3) var<uniform> s: Scalars;
    @compute @workgroup_size(BLOCK) fn add(@builtin(global_invocation_id) id: vec3u) {
  )";
  desk.write("k.wgsl", head + "if (id.x < s.n) { c[id.x] = a[id.x] * s.one + b[id.x]; } }");
  EXPECT_THAT(
      outcomes(desk.run(with_args("k.wgsl", {"a, 'u32:n', b, c, 'f32:1'", "a, b, c, 'u32:n'",
                                             "a, b, c, 'u32:n', 'u32:1'"}))),
      ElementsAre("ok", Is("failed", "takes 5 arguments"), Is("failed", "parameter one")));
  desk.write("k.wgsl", head + "c[0] = missing; }");
  EXPECT_THAT(outcomes(desk.run(with_args("k.wgsl", {"a, b, c"}))),
              ElementsAre(Is("failed", "k.wgsl:7:")));
}
#endif

#ifdef HAS_CUDA
constexpr const char* cuda_add = R"(#include "off.h"
template <int STEP>
__global__ void add(const float* __restrict__ a, const float* b, float* c, const int n) {
  const int i = (blockIdx.x * BLOCK + threadIdx.x) * STEP;
  if (i < n) c[i] = a[i] + b[i] + OFF;
})";
constexpr const char* cuda_launcher = R"(#include "k.cu"
void run(const float* a, const float* b, float* c, int n, cudaStream_t stream) {
  add<1><<<(n + BLOCK - 1) / BLOCK, BLOCK, 0, stream>>>(a, b, c, n);
}
void stray(const float* a, const float* b, float* c, int n) { run(a, b, c, n, 0); }
void empty_grid(const float* a, const float* b, float* c) { run(a, b, c, 0, 0); }
)";

struct CudaDesk : Desk {
  explicit CudaDesk(const std::string& top = "") : Desk("backends: cuda\ndevices: 0\n" + top) {
    write("k.cu", cuda_add);
    write("off.h", "#define OFF 0");
    write("launcher.cu", cuda_launcher);
  }

  /// The stand-in loads real code, and runs none of it.
  void use_stand_in() {
    write("driver/.keep", "");
    shell("ln -s '" + build_folder() + "/tests/stand_ins/mock_driver.so' driver/libcuda.so.1");
    environment.push_back("LD_LIBRARY_PATH=" + path("driver"));
  }

  static std::string kernel(const std::string& name, const std::string& args = "a, b, c, 'i32:n'") {
    return "name: " + name + ", source: k.cu, entry: 'add<STEP>', knobs: {BLOCK: 64, STEP: 1}, " +
           shape + "args: [" + args + "]";
  }
  static std::string host(const std::string& entry, const std::string& args) {
    return "name: " + entry + ", source: launcher.cu, knobs: {BLOCK: 64}, entry: " + entry +
           ", args: [" + args + "]";
  }
};

TEST(OwnCuda, KernelsCompileAreCachedAndAreHeldToTheirParameters) {
  CudaDesk desk("verify: false");
  desk.use_stand_in();
  EXPECT_THAT(outcomes(desk.run({CudaDesk::kernel("right"), CudaDesk::kernel("few", "a, b, c"),
                                 CudaDesk::kernel("wide", "a, b, c, 'i64:n'"),
                                 CudaDesk::kernel("real", "a, b, c, 'f32:n'"),
                                 CudaDesk::kernel("scalar", "a, b, 'i64:n', 'i32:n'")})),
              ElementsAre("ok", Is("failed", "`args` has 3"), Is("failed", "argument 4 is i64"),
                          Is("failed", "argument 4 is f32"), Is("failed", "argument 3 is i64")));
  EXPECT_FALSE(has_compiled(desk.run({CudaDesk::kernel("right")}), "k.cu"));
  desk.write("off.h", "#define OFF missing");
  const Ended edited = desk.run({CudaDesk::kernel("right")});
  EXPECT_TRUE(has_compiled(edited, "k.cu"));
  EXPECT_THAT(outcomes(edited), ElementsAre(Is("failed", "k.cu(5)")));
}

TEST(OwnCuda, AHostFunctionIsBuiltWithNvccLoadedAndCalled) {
  CudaDesk desk("verify: false");
  desk.use_stand_in();
  const Words mine{CudaDesk::host("run", "a, b, c, 'i32:n', stream")};
  const Ended ended = desk.run(mine);
  EXPECT_THAT(ended.err, HasSubstr("code=sm_90"));
  // CUDA's real runtime will not start on the stand-in, and its complaint must reach the user.
  EXPECT_THAT(outcomes(ended), ElementsAre(Is("failed", "after run, the GPU's runtime says")));
  EXPECT_FALSE(has_compiled(desk.run(mine), "launcher.cu"));
  EXPECT_THAT(outcomes(desk.run({CudaDesk::host("run", "a, b, c, 'i64:n', stream")})),
              ElementsAre(Is("failed", "cannot be called as run(")));
}

TEST(OwnCuda, APrebuiltFunctionIsGivenTheStream) {
  CudaDesk desk("verify: false");
  desk.use_stand_in();
  desk.write("k.c",
             "void abort(void); void f(void* c, void* stream) { if (!c || !stream) abort(); }");
  desk.shell("cc -shared -fPIC -o libk.so k.c");
  const Value result = desk.result(
      "library: libk.so, backend: cuda, entry: f, args: [c, stream], synchronises: true");
  EXPECT_EQ(outcome(result), "ok");
  EXPECT_THAT(result["method"]["timer"].text(), Not(testing::AnyOf("graph", "events")));
}

class GpuOwnCuda : public testing::Test {
  void SetUp() override {
    try {
      devices_of("cuda");
    } catch (const Unavailable& reason) {
      GTEST_SKIP() << reason.what();
    }
  }
};

TEST_F(GpuOwnCuda, AKernelIsRightUntilItsHeaderIsEdited) {
  const CudaDesk desk;
  EXPECT_THAT(outcomes(desk.run({CudaDesk::kernel("mine")})), ElementsAre("ok"));
  desk.write("off.h", "#define OFF 1");
  EXPECT_THAT(outcomes(desk.run({CudaDesk::kernel("mine")})), ElementsAre(Is("wrong")));
}

TEST_F(GpuOwnCuda, HostFunctionsRunInTurnOnOurStreamOrTheDefaultOne) {
  const CudaDesk desk;
  const Ended ended = desk.run({CudaDesk::host("run", "a, b, c, 'i32:n', stream"),
                                CudaDesk::host("stray", "a, b, c, 'i32:n'"),
                                CudaDesk::host("empty_grid", "a, b, c")});
  EXPECT_THAT(outcomes(ended), ElementsAre("ok", "ok", Is("failed", "runtime says: invalid")));
}
#endif

}  // namespace
}  // namespace assay::test
