// C, C++ and prebuilt libraries on the cpu backend.
#include <fmt/core.h>

#include "desk.hpp"

namespace assay::test {
namespace {

using testing::Each;
using testing::ElementsAre;

const std::string add_keys = "entry: add, args: [a, b, c, 'i64:n']";

/// `add` is right if the expression is 0.
std::string add_plus(const std::string& expression) {
  return "void add(const float* a, const float* b, float* c, long n) {\n"
         "  for (long i = 0; i < n; ++i) c[i] = a[i] + b[i] + (" +
         expression + ");\n}\n";
}

TEST(OwnHostCode, KnobsAreMacrosUnlessTheEntryNamesThem) {
  const Desk desk;
  desk.write("k.cpp", R"(
    namespace mine { template <int STEP, class T> void add(const T* a, const T* b, T* c, long n) {
    #if EXACT
      for (long i = 0; i < n; i += STEP) c[i] = a[i] + b[i];
    #endif
    }})");
  EXPECT_THAT(
      outcomes(desk.run({"name: mine, source: k.cpp, entry: 'mine::add<STEP, T>', args: [a, "
                         "b, c, 'i64:n'], knobs: {STEP: [1, 2], T: float, EXACT: true}"})),
      testing::UnorderedElementsAre("ok", Is("wrong")));
}

TEST(OwnHostCode, AKnobThatTheSourceDefinesAgainGetsNoTimeUnderAValueThatItNeverHad) {
  const Desk desk;
  const auto with = [&](const std::string& lines, const std::string& values) {
    desk.write("k.c", lines + add_plus("0 * STEP"));
    return outcomes(
        desk.run({"name: mine, source: k.c, knobs: {STEP: " + values + "}, " + add_keys}));
  };
  EXPECT_THAT(with("  # define STEP 4 // Mine.\r\n", "[4, 8]"),
              ElementsAre("ok", Is("failed", "k.c defines STEP again")));
  desk.write("k.h", "#ifndef K_H\n#define K_H\n#if 1\n#endif\n#define STEP 4\n#endif\n");
  EXPECT_THAT(with("#include \"k.h\"\n", "8"), ElementsAre(Is("failed", "k.h defines STEP again")));
  EXPECT_THAT(
      with("#ifndef STEP\n#define STEP 4\n#include \"k.h\"\n#endif\n/*\n#define STEP 4\n*/\n"
           "enum { step = STEP };\n#undef STEP\n#define STEP (2 * step)\n",
           "8"),
      ElementsAre("ok"));
}

TEST(OwnHostCode, ErrorsNameTheUsersLineOrTheArgumentsThatDoNotFit) {
  const Desk desk;
  desk.write("bad.c", "\n" + add_plus("missing"));
  EXPECT_THAT(outcome(desk.result("source: bad.c, knobs: {A: 1, B: 2}, " + add_keys)),
              AllOf(Is("failed", "é/bad.c:3:"), HasSubstr("missing"), Not(HasSubstr("unit.c"))));
  for (const std::string file : {"k.c", "k.cpp"}) {
    desk.write(file, "void add(float* a, int n) {}");
    Words solutions;
    for (const char* args :
         {"a", "a, 'i32:n', b", "a, 'i64:n'", "a, 'f32:n'", "a, b", "'i64:n', 'i32:n'"}) {
      solutions.push_back("name: s" + std::to_string(solutions.size()) + ", source: " + file +
                          ", entry: add, args: [" + args + "]");
    }
    solutions.push_back("name: absent, entry: sub, source: " + file);
    EXPECT_THAT(outcomes(desk.run(solutions)), Each(Is("failed", file + " cannot be called as")));
  }
}

TEST(OwnHostCode, AnEditAtAnyDepthIsSeenAndNoEditIsNoCompile) {
  const Desk desk;
  const Words mine{"name: mine, source: k.c, include: [first, second], " + add_keys};
  desk.write("k.c", "#include \"sub/outer.h\"\n" + add_plus("OFF"));
  desk.write("sub/outer.h", "/* \" */ # /**/ include \\\n <inner.h>\n");
  desk.write("first/.keep", "");
  desk.write("second/inner.h", "#define OFF 0");
  EXPECT_TRUE(has_compiled(desk.run(mine), "k.c"));
  const Ended again = desk.run(mine);
  EXPECT_THAT(outcomes(again), ElementsAre("ok"));
  EXPECT_FALSE(has_compiled(again, "k.c"));

  desk.write("second/inner.h", "#define OFF 1");
  EXPECT_THAT(outcomes(desk.run(mine)), ElementsAre(Is("wrong")));
  desk.write("first/inner.h", "#define OFF 0");
  EXPECT_THAT(outcomes(desk.run(mine)), ElementsAre("ok"));
  EXPECT_EQ(desk.shell("ls '" + desk.temporary_folder() + "'").out, "");
}

TEST(OwnHostCode, AHeaderThatAMacroOrTheEnvironmentFindsIsNeverStale) {
  Desk desk;
  desk.environment.push_back("CPATH=" + desk.path("early") + ":" + desk.path("late"));
  desk.write("macro.c", "#define NAME \"off.h\"\n#include NAME\n" + add_plus("OFF"));
  desk.write("system.c", "#include <off.h>\n" + add_plus("OFF"));
  const Words both{"name: macro, source: macro.c, " + add_keys,
                   "name: system, source: system.c, " + add_keys};
  desk.write("late/off.h", "#define OFF 0");
  EXPECT_THAT(outcomes(desk.run(both)), ElementsAre("ok", "ok"));
  EXPECT_FALSE(has_compiled(desk.run(both), ".c"));
  desk.write("late/off.h", "#define OFF 1");
  EXPECT_THAT(outcomes(desk.run(both)), ElementsAre(Is("wrong"), Is("wrong")));
  desk.write("early/off.h", "#define OFF 0");
  EXPECT_THAT(outcomes(desk.run(both)), ElementsAre("ok", "ok"));
  desk.write("off.h", "#define OFF 1");
  const Ended shadowed = desk.run(both);
  EXPECT_THAT(outcome(shadowed.result("macro")), Is("wrong"));
  EXPECT_EQ(outcome(shadowed.result("system")), "ok");
}

TEST(OwnHostCode, AHeaderThatComesToBeFoundByHasIncludeIsSeen) {
  const Desk desk;
  desk.write("k.c", "#if __has_include(\"off.h\")\n#define OFF 1\n#else\n#define OFF 0\n#endif\n" +
                        add_plus("OFF"));
  EXPECT_EQ(outcome(desk.result("source: k.c, " + add_keys)), "ok");
  desk.write("off.h", "");
  EXPECT_THAT(outcome(desk.result("source: k.c, " + add_keys)), Is("wrong"));
}

TEST(OwnHostCode, ASourceSavedOnWindowsWorksOrIsRefusedForItsEncoding) {
  const Desk desk;
  desk.write("k.c", "\xef\xbb\xbf#include \\\r\n \"off.h\"\r\n" + add_plus("OFF"));
  desk.write("off.h", "\xef\xbb\xbf#define OFF 0\r\n");
  const Value first = desk.result("source: k.c, " + add_keys);
  EXPECT_EQ(outcome(first), "ok");
  desk.write("off.h", "#define OFF 1\r\n");
  const Value edited = desk.result("source: k.c, " + add_keys);
  EXPECT_THAT(outcome(edited), Is("wrong"));
  EXPECT_NE(edited["details"]["code_hash"], first["details"]["code_hash"]);
  desk.write("k.c", std::string("\xff\xfe/\0/\0", 6));
  EXPECT_THAT(desk.run({"name: mine, source: k.c, " + add_keys}).err, HasSubstr("UTF-16"));
}

TEST(OwnHostCode, ItRunsFromAFileWhoseSymbolsAProfilerCanReadAfterTheRun) {
  Desk desk;
  desk.write("k.c", R"(
    #define _GNU_SOURCE
    #include <dlfcn.h>
    #include <stdio.h>
    void tell_file(void) {
      Dl_info found;
      FILE* told = fopen(TOLD, "w");
      if (dladdr((void*)tell_file, &found)) fputs(found.dli_fname, told);
      fclose(told);
    }
  )" + add_plus("0"));
  const std::string keys = "source: k.c, setup: tell_file, flags: ['-DTOLD=\"" + desk.path("told") +
                           "\"'], libraries: [dl], " + add_keys;
  EXPECT_EQ(desk.assay({"run", "--wrap", "env"}, {"name: mine, " + keys}).status, 0);
  EXPECT_THAT(desk.shell("cat told").out, HasSubstr("/k.c-"));
  EXPECT_THAT(desk.shell("nm \"$(cat told)\"").out, HasSubstr(" tell_file\n"));

  desk.environment[0] = "XDG_CACHE_HOME=/proc/none";
  EXPECT_EQ(outcome(desk.result(keys)), "ok");
}

TEST(OwnHostCode, ARebuiltLibraryIsNeverStale) {
  const Desk desk;
  desk.write("k.c", "float off(void);\n" + add_plus("off()"));
  desk.write("lib/off.c", "float off(void) { return OFF; }");
  const Words solutions{"name: path, source: k.c, libraries: [lib/libstatic.a], " + add_keys,
                        "name: name, source: k.c, flags: [-Llib], libraries: [static], " + add_keys,
                        "name: shared, source: k.c, libraries: [lib/libshared.so], " + add_keys,
                        "name: source, source: k.c, flags: [lib/off.o], " + add_keys};
  for (const std::string off : {"0", "1"}) {
    desk.shell("cd lib && cc -c -fPIC -DOFF=" + off +
               " off.c && ar rcs libstatic.a off.o && cc -shared -o libshared.so off.o");
    EXPECT_THAT(outcomes(desk.run(solutions)), Each(Is(off == "0" ? "ok" : "wrong")));
  }
}

TEST(OwnHostCode, TwoBuildsOfOneLibraryAreNeverMistakenForEachOther) {
  const Desk desk;
  desk.write("k.c", "float off(void);\n" + add_plus("off()"));
  desk.write("off.c", "float off(void) { return OFF; }");
  const Words solutions{"name: old, source: k.c, libraries: [old/liboff.so], " + add_keys,
                        "name: new, source: k.c, libraries: [new/liboff.so], " + add_keys};
  const std::string build = "cc -shared -fPIC -Wl,-soname,liboff.so off.c ";
  desk.shell("mkdir old new && " + build + "-DOFF=0 -o old/liboff.so && " + build +
             "-DOFF=1 -o new/liboff.so");
  const Ended ended = desk.run(solutions);
  EXPECT_EQ(outcome(ended.result("old")), "ok");
  EXPECT_THAT(outcome(ended.result("new")), Is("wrong"));
  desk.shell(build + "-DOFF=0 -Wl,-z,nodelete -o old/liboff.so");
  EXPECT_THAT(outcomes(desk.run(solutions)), ElementsAre("ok", Is("failed", "loaded already")));
}

TEST(OwnHostCode, AKilledBuildsFolderIsRemovedByALaterOneAndAUsersIsNot) {
  const Desk desk;
  desk.write("k.c", add_plus("0"));
  const std::string in_temporary = "cd '" + desk.temporary_folder() + "' && ";
  desk.shell(in_temporary +
             "mkdir assay-build-abcdef assay-build-static && "
             "touch assay-build-abcdef/.assay-scratch assay-build-static/notes && "
             "touch -d '1 minute ago' *");
  EXPECT_EQ(outcome(desk.result("source: k.c, " + add_keys)), "ok");
  EXPECT_EQ(desk.shell(in_temporary + "ls").out, "assay-build-static\n");
}

TEST(OwnHostCode, AnEditDuringTheCompileIsNotCachedAsTheOldText) {
  Desk desk;
  desk.write("k.c", add_plus("0"));
  desk.write("edited.c", add_plus("1"));
  desk.write("cc", "#!/bin/sh\n[ ! -f edited.c ] || mv edited.c k.c\nexec cc \"$@\"\n");
  desk.shell("chmod +x cc");
  desk.environment.push_back("CC=" + desk.path("cc"));
  EXPECT_THAT(outcome(desk.result("source: k.c, " + add_keys)), Is("failed", "was changed while"));
  desk.write("k.c", add_plus("0"));
  EXPECT_EQ(outcome(desk.result("source: k.c, " + add_keys)), "ok");
}

TEST(OwnHostCode, APrebuiltFunctionGetsEveryArgumentAndNeedsNoCompiler) {
  Desk desk;
  desk.write("k.c", R"(
    void add(float f0, int i0, const float* a, double f1, long i1, float f2, float f3, float f4,
             unsigned char i2, float f5, float f6, const float* b, float f7, int i3, float f8,
             long i4, double f9, float* c, int i5, long n) {
      if (f0 != 0.5 || f1 != 1 || f2 + f3 + f4 + f5 + f6 != 20 || f7 != 7 || f8 != 8 || f9 != 1e-9) return;
      if (i0 != -1 || i1 != 1L << 40 || i2 != 255 || i3 != 3 || i4 != -4 || i5 != 5) return;
      for (long i = 0; i < n; ++i) c[i] = a[i] + b[i];
    })");
  desk.shell("cc -shared -fPIC -o libk.so k.c");
  desk.environment.emplace_back("CC=/nowhere/cc");
  EXPECT_EQ(outcome(desk.result(
                "library: libk.so, entry: add, args: ['f32:0.5', 'i32:-1', a, 'f64:1', 'i64:2^40', "
                "'f32:2', 'f32:3', 'f32:4', 'u8:255', 'f32:5', 'f32:6', b, 'f32:7', 'i32:3', "
                "'f32:8', 'i64:-4', 'f64:1e-9', c, 'i32:5', 'i64:n']")),
            "ok");
  EXPECT_THAT(outcome(desk.result("library: libk.so, entry: sub")),
              Is("failed", "exports no \"sub\""));
}

TEST(OwnHostCode, APrebuiltFunctionTakesUpTo64ArgumentsOfEitherKind) {
  const Desk desk;
  for (const auto& [c_type, type] : {std::pair{"long", "i64"}, {"float", "f32"}}) {
    for (const int extra : {0, 2, 3, 12, 13, 60, 61}) {
      std::string parameters;
      std::string conditions;
      std::string args;
      for (int at = 0; at < extra; ++at) {
        parameters += fmt::format("{} p{}, ", c_type, at);
        conditions += fmt::format("p{0} == {0} && ", at);
        args += fmt::format("'{}:{}', ", type, at);
      }
      desk.write("k.c", fmt::format("void add({}float* a, float* b, float* c, long n) {{"
                                    "for (long i = 0; {}i < n; ++i) c[i] = a[i] + b[i]; }}",
                                    parameters, conditions));
      desk.shell("cc -shared -fPIC -o libk.so k.c");
      EXPECT_THAT(outcome(desk.result(fmt::format(
                      "library: libk.so, entry: add, args: [{}a, b, c, 'i64:n']", args))),
                  testing::HasSubstr(extra <= 60 ? "ok" : "at most 64 arguments"))
          << extra << " of " << type;
    }
  }
}

TEST(OwnHostCode, LaunchesShareStateAndWorkspaceAndEachCaseStartsAfresh) {
  const Desk desk;
  // A thread_local with a destructor keeps a library from ever being unloaded.
  desk.write("k.cpp", R"(
    extern "C" int puts(const char*);
    struct Plan { long n; ~Plan() { n = 0; } };
    static int set_ups;
    thread_local Plan plan;
    Plan* open_plan(long n) { plan.n = ++set_ups == 1 ? n : 0; return &plan; }
    void close_plan(Plan* p) { if (p == &plan) puts("closed"); }
    void sum(Plan* p, float* a, float* b, float* w) { for (long i = 0; i < p->n; ++i) w[i] += a[i] + b[i]; }
  )");
  desk.write("move.c",
             "void move(float* w, float* c, long n) { while (n--) c[n] = w[n], w[n] = 0; }");
  const std::string keys =
      "source: k.cpp, workspace: 4 * n, setup: {entry: open_plan, args: ['i64:n']}, teardown: "
      "close_plan, launches: [{entry: sum, args: [state, a, b, workspace]}, {source: move.c, "
      "entry: "
      "move, args: [workspace, c, 'i64:n']}]";
  const Ended ended = desk.run({"name: one, " + keys, "name: two, " + keys});
  EXPECT_THAT(outcomes(ended), ElementsAre("ok", "ok"));
  EXPECT_THAT(ended.err, HasSubstr("closed"));
}

TEST(OwnHostCode, SetupMayRepackInputsButNotWriteTheAnswer) {
  const Desk desk;
  desk.write("k.c", add_plus("0") + R"(
    void pack(const float* b, float* packed, long n) { while (n--) packed[n] = b[n]; }
    void rest(void) {})");
  const Value packed = desk.result(
      "source: k.c, workspace: 4 * n, setup: {entry: pack, args: [b, workspace, 'i64:n']}, "
      "entry: add, args: [a, workspace, c, 'i64:n']");
  EXPECT_EQ(outcome(packed), "ok");
  EXPECT_EQ(packed["details"]["repacks_inputs"], Value(true));
  EXPECT_THAT(
      outcome(desk.result("source: k.c, entry: rest, setup: {entry: pack, args: [b, c, 'i64:n']}")),
      Is("wrong", "`setup` writes an output"));
  EXPECT_THAT(outcome(desk.result("source: k.c, entry: rest, setup: {" + add_keys + "}")),
              Is("failed", "`setup` takes every input"));
}

TEST(OwnHostCode, WhatItThrowsFailsItsCase) {
  const Desk desk;
  desk.write("k.cpp", R"(
    #include <exception>
    struct Mine : std::exception { const char* what() const noexcept { return "no plan"; } };
    void fail() { throw Mine(); })");
  EXPECT_THAT(outcomes(desk.run({"name: one, source: k.cpp, entry: fail",
                                 "name: two, source: k.cpp, entry: fail, setup: fail"})),
              Each(Is("failed", "no plan")));
}

TEST(OwnHostCode, FastMathLeavesSubnormalsAsTheyWere) {
  const Desk desk;
  desk.write("fast.c", add_plus("0"));
  desk.write("next.c", "volatile float tiny = 1e-40f, one = 1;\n" + add_plus("tiny * one == 0"));
  EXPECT_THAT(outcomes(desk.run({"name: fast, source: fast.c, flags: [-ffast-math], " + add_keys,
                                 "name: next, source: next.c, " + add_keys})),
              ElementsAre("ok", "ok"));
}

TEST(OwnHostCode, ItsThreadsGetTheDevicesCpusAndALoneOneStaysPinned) {
  const Desk desk("threads: 2");
  desk.write("cpus.h", R"(
    #define _GNU_SOURCE
    #include <pthread.h>
    #include <sched.h>
    static void* add_cpus(void* all) {
      cpu_set_t mine;
      sched_getaffinity(0, sizeof mine, &mine);
      CPU_OR((cpu_set_t*)all, (cpu_set_t*)all, &mine);
      return 0;
    })");
  const auto checking = [&](const std::string& name, const std::string& body) {
    desk.write(name + ".c", "#include \"cpus.h\"\nstatic int count(void) { cpu_set_t all = {0};\n" +
                                body + "\nreturn CPU_COUNT(&all); }\n" +
                                add_plus("i == 0 && count() != CPUS"));
    return "name: " + name + ", source: " + name + ".c, " + add_keys + ", flags: [-DCPUS=";
  };
  const std::string two = desk.shell("nproc").out == "1\n" ? "1" : "2";
  const Ended ended = desk.run(
      {checking("team", "#pragma omp parallel\n#pragma omp critical\nadd_cpus(&all);") + two +
           ", -fopenmp]",
       checking("own", "pthread_t t; pthread_create(&t, 0, add_cpus, &all); pthread_join(t, 0);") +
           two + "]",
       checking("lone", "#pragma omp parallel\nadd_cpus(&all);") + "1]"});
  EXPECT_THAT(outcomes(ended), ElementsAre("ok", "ok", "ok"));
  EXPECT_EQ(ended.result("team")["details"]["threading"], Value("openmp"));
  EXPECT_EQ(ended.result("lone")["details"]["threading"], Value("none"));
  EXPECT_THAT(ended.result("own")["warnings"].list(), testing::IsEmpty());
  EXPECT_THAT(ended.result("lone")["warnings"].list().at(0).text(), HasSubstr("-fopenmp"));
}

TEST(OwnHostCode, ItsTeamIsAsLargeAsTheResultSaysWhateverOpenMpsVariablesSay) {
  Desk desk("threads: 3");
  desk.write("k.c", R"(
    static int team(void) {
      int size = 0;
      #pragma omp parallel reduction(+ : size)
      size = 1;
      return size;
    })" + add_plus("i == 0 && team() != 3"));
  const std::string keys = "source: k.c, flags: [-fopenmp], " + add_keys;
  desk.environment.insert(desk.environment.end(),
                          {"OMP_THREAD_LIMIT=1", "OMP_DYNAMIC=true", "OMP_MAX_ACTIVE_LEVELS=0",
                           "OMP_NUM_THREADS=1", "OMP_PROC_BIND=master"});
  EXPECT_EQ(outcome(desk.result(keys)), "ok");
  desk.environment.emplace_back("LD_PRELOAD=libgomp.so.1");
  EXPECT_THAT(outcome(desk.result(keys)), Is("skipped", "will not start 3 threads"));
}

TEST(OwnHostCode, CodeThatLeavesAThreadRunningIsNotUnloadedUnderIt) {
  const Desk desk;
  desk.write("k.c", R"(
    #include <pthread.h>
    #include <unistd.h>
    static void* idle(void* unused) { for (;;) usleep(50); }
    void start(void) { pthread_t thread; pthread_create(&thread, 0, idle, 0); }
  )" + add_plus("0"));
  const Ended ended = desk.run({"name: leaves, source: k.c, setup: start, " + add_keys,
                                "name: next, source: k.c, " + add_keys});
  EXPECT_THAT(outcomes(ended), ElementsAre("ok", "ok"));
  EXPECT_THAT(ended.result("leaves")["warnings"].list().at(0).text(), HasSubstr("leaves threads"));
}

TEST(OwnHostCode, ManyCandidatesInOneWorkerKeepNoFilesOpenOrMapped) {
  const Desk desk;
  desk.write("k.c", R"(
    #include <stdio.h>
    #include <string.h>
    static int copies(void) {
      int found = 0;
      char line[512];
      FILE* maps = fopen("/proc/self/maps", "r");
      while (fgets(line, sizeof line, maps)) found += strstr(line, "r-xp") && strstr(line, "k.c");
      if (fileno(maps) > 32) found = 0;
      fclose(maps);
      return found;
    }
  )" + add_plus("i == 0 && copies() != 1"));
  Words solutions;
  while (solutions.size() < 40) {
    solutions.push_back("name: s" + std::to_string(solutions.size()) + ", source: k.c, " +
                        add_keys);
  }
  EXPECT_THAT(outcomes(desk.run(solutions)), AllOf(testing::SizeIs(40), Each("ok")));
}

}  // namespace
}  // namespace assay::test
