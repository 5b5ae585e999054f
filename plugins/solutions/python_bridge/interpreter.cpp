#include "interpreter.hpp"

#include <assay/host.hpp>
#include <assay/runtime.h>

#include "common/files.hpp"
#include "common/json.hpp"
#include "common/library_paths.hpp"
#include "reply.hpp"

// NOLINTBEGIN(readability-identifier-naming)
#define ASSAY_OF_PYTHON extern "C" __attribute__((weak, visibility("default")))
using PyObject = assay::python::RawObject;
ASSAY_OF_PYTHON int Py_IsInitialized();
ASSAY_OF_PYTHON int PyGILState_Ensure();
ASSAY_OF_PYTHON void PyGILState_Release(int state);
ASSAY_OF_PYTHON void* PyEval_SaveThread();
ASSAY_OF_PYTHON void PyOS_BeforeFork();
ASSAY_OF_PYTHON void PyOS_AfterFork_Parent();
ASSAY_OF_PYTHON void PyOS_AfterFork_Child();
ASSAY_OF_PYTHON void Py_DecRef(PyObject* object);
ASSAY_OF_PYTHON PyObject* PyImport_ImportModule(const char* name);
ASSAY_OF_PYTHON PyObject* PyObject_CallNoArgs(PyObject* function);
ASSAY_OF_PYTHON PyObject* PyObject_CallMethod(PyObject* object, const char* name,
                                              const char* format, ...);
ASSAY_OF_PYTHON PyObject* PyTuple_Pack(ptrdiff_t count, ...);
ASSAY_OF_PYTHON PyObject* PySequence_GetItem(PyObject* sequence, ptrdiff_t index);
ASSAY_OF_PYTHON char* PyBytes_AsString(PyObject* bytes);
ASSAY_OF_PYTHON void PyErr_Fetch(PyObject** type, PyObject** error, PyObject** traceback);
ASSAY_OF_PYTHON void PyErr_NormalizeException(PyObject** type, PyObject** error,
                                              PyObject** traceback);
ASSAY_OF_PYTHON int PyException_SetTraceback(PyObject* error, PyObject* traceback);
ASSAY_OF_PYTHON void PyErr_Print();
// NOLINTEND(readability-identifier-naming)

namespace assay::python {
namespace {

class InterpreterLock {
 public:
  InterpreterLock() = default;
  InterpreterLock(const InterpreterLock&) = delete;
  InterpreterLock& operator=(const InterpreterLock&) = delete;
  ~InterpreterLock() { PyGILState_Release(state_); }

 private:
  int state_ = PyGILState_Ensure();
};

/// For calls that fail only if assay's own Python is broken.
Object required(RawObject* result) {
  if (result != nullptr) return Object(result);
  PyErr_Print();
  throw Failed("assay's own Python code failed; the log has its traceback");
}

[[noreturn]] void throw_pending_exception() {
  RawObject* type = nullptr;
  RawObject* error = nullptr;
  RawObject* traceback = nullptr;
  PyErr_Fetch(&type, &error, &traceback);
  PyErr_NormalizeException(&type, &error, &traceback);
  if (traceback != nullptr) PyException_SetTraceback(error, traceback);
  Py_DecRef(type);
  Py_DecRef(traceback);
  call_python(".dispatch:reraise", {}, Object(error));
  throw Failed("it raised an exception");
}

}  // namespace

Words worker_command() {
  return {environment("ASSAY_PYTHON").value_or("python3"), "-u",
          real_path(beside_plugin_folder("../../share/assay/python/assay/_worker/__main__.py"))};
}

void require_runtime(const void* data, const Value& preload) {
  const auto* runtimes = detail::service<assay_runtimes>(ASSAY_RUNTIMES);
  if (runtimes == nullptr) return;
  static const Words command = worker_command();
  std::vector<const char*> words;
  for (const std::string& word : command) words.push_back(word.c_str());
  words.push_back(nullptr);
  for (const Value& name : preload.list()) words.push_back(name.text().c_str());
  words.push_back(nullptr);
  runtimes->require(data, words.data(), &words[command.size() + 1]);
}

bool has_interpreter() { return Py_IsInitialized != nullptr && Py_IsInitialized() != 0; }

Object::~Object() {
  if (raw_ == nullptr) return;
  const InterpreterLock lock;
  Py_DecRef(raw_);
}

void Object::replace_by_calling(const Object& function) {
  const InterpreterLock lock;
  Py_DecRef(raw_);
  raw_ = PyObject_CallNoArgs(function.raw_);
  if (raw_ == nullptr) throw_pending_exception();
}

Object pair_of(const Object& first, const Object& second) {
  const InterpreterLock lock;
  return required(PyTuple_Pack(2, first.get(), second.get()));
}

Returned call_python(const char* function, const Value& arguments, const Object& subject) {
  if (!has_interpreter()) throw Unavailable("this worker was not forked from Python");
  const std::string json = json_text(arguments.otherwise(Value::Map{}));
  const InterpreterLock lock;
  static RawObject* dispatch = nullptr;  // The lock guards it.
  if (dispatch == nullptr) dispatch = PyImport_ImportModule("assay._worker.dispatch");
  if (dispatch == nullptr) required(nullptr);
  const Object both = required(PyObject_CallMethod(dispatch, "answer", subject ? "ssO" : "ss",
                                                   function, json.c_str(), subject.get()));
  const Object reply = required(PySequence_GetItem(both.get(), 0));
  return {read_reply(PyBytes_AsString(reply.get())), required(PySequence_GetItem(both.get(), 1))};
}

ForkGuard::ForkGuard() {
  if (!has_interpreter()) return;
  lock_state_ = PyGILState_Ensure();
  PyOS_BeforeFork();
}

ForkGuard::~ForkGuard() {
  if (!has_interpreter()) return;
  PyOS_AfterFork_Parent();
  PyGILState_Release(lock_state_);
}

void ForkGuard::in_child() {
  if (!has_interpreter()) return;
  PyOS_AfterFork_Child();
  PyEval_SaveThread();
}

}  // namespace assay::python
