// A Python extension module whose tasks are still in Python code when the interpreter ends.
// CPython then ends each thread that asks for its lock, with pthread_exit.

#include <atomic>
#include <chrono>
#include <cstdio>
#include <functional>
#include <map>
#include <string_view>

#include <Python.h>

#include <tine/tine.hpp>

#include "support/waiting.hpp"
#include "support/workloads.hpp"

namespace {

using namespace std::chrono_literals;
using action = std::function<void()>;

std::atomic<int> tasks_in_python{0};

void call_python(PyObject* function) {
  ++tasks_in_python;
  const auto leave = tine::test::on_destruction([] { --tasks_in_python; });
  PyGILState_Ensure();
  PyObject_CallNoArgs(function);  // It never returns.
}

tine::task<> call_in_coroutine(action call) {
  co_await tine::resume_on(tine::io);
  call();
}

const std::map<std::string_view, void (*)(const action&)> ways{
    {"post", [](const action& call) { tine::post(call); }},
    {"submit", [](const action& call) { tine::submit(tine::io, call); }},
    {"then", [](const action& call) { tine::submit([] {}).then(tine::latency, call); }},
    {"timer", [](const action& call) { tine::post_after(tine::compute, 1ms, call); }},
    {"coroutine", [](const action& call) { tine::spawn(call_in_coroutine(call)); }},
    {"join", [](const action& call) { tine::post([call] { tine::join(call, [] {}); }); }},
    {"async", [](const action& call) { static const auto kept = tine::async(call); }},
};

PyObject* start(PyObject* /*module*/, PyObject* arguments) {
  const char* way = nullptr;
  PyObject* function = nullptr;
  if (PyArg_ParseTuple(arguments, "sO", &way, &function) == 0) {
    return nullptr;
  }
  Py_INCREF(function);
  ways.at(way)([function] { call_python(function); });
  Py_RETURN_NONE;
}

/// Runs when the interpreter is gone, and keeps the process until the tasks have met that.
void await_ended_tasks() {
  tine::test::wait_until([] { return tasks_in_python == 0; });
  tine::registry().get(tine::compute).wait_idle();
  tine::submit([] { std::puts("tine still works"); }).get();
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): Python chooses this name.
PyMODINIT_FUNC PyInit_extension() {
  static PyMethodDef methods[] = {{"start", start, METH_VARARGS, nullptr}, {}};
  static PyModuleDef module{
      PyModuleDef_HEAD_INIT, "extension", nullptr, -1, methods, nullptr, nullptr, nullptr, nullptr};
  Py_AtExit(await_ended_tasks);
  return PyModule_Create(&module);
}
