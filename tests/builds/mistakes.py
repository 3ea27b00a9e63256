"""Common mistakes in a call get one short explanation.

usage: mistakes.py [--sample] COMPILER [FLAGS], where the flags let the compiler find tine's headers

--sample tries one in every few mistakes and headers.
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

MOST_LINES = 24
SAMPLE_STEP = 8

PRELUDE = """
#include <memory>
#include <vector>
#include <tine/tine.hpp>
using namespace std::chrono_literals;
inline void takes_text(const char*) {}
inline void takes_reference(int&) {}
inline void takes_box(std::unique_ptr<int>) {}
struct unordered {};
extern int number;
extern std::unique_ptr<int> box;
extern std::vector<int> numbers;
extern std::vector<unordered> things;
extern tine::future<int> pending;
extern tine::task_group group;
struct move_only { std::unique_ptr<int> held; void operator()(int = 0) const {} };
extern move_only job;
"""

DOES_NOT_FIT = "cannot be called with these arguments"
CANNOT_COPY = "Pass it with std::move"

# Each statement, and a part of its explanation.
MISTAKES = {
    "tine::post(takes_text, 1.5)": DOES_NOT_FIT,
    "tine::post(tine::io, takes_text)": DOES_NOT_FIT,
    "tine::submit(takes_reference, number).get()": DOES_NOT_FIT,
    "auto result = tine::submit(tine::io, [](int, int) { return 1; }, 1)": DOES_NOT_FIT,
    "tine::submit_with_deadline(tine::io, std::chrono::steady_clock::now(), takes_text)": DOES_NOT_FIT,
    "number = tine::async([](int& n) { return n; }, number).get()": DOES_NOT_FIT,
    "std::future<void> call = tine::async(std::launch::async, takes_text, 1.5)": DOES_NOT_FIT,
    "tine::submit_after(tine::io, 1s, takes_text)": DOES_NOT_FIT,
    "tine::post_after(tine::io, 1s, takes_text)": DOES_NOT_FIT,
    "tine::post_every(tine::io, 1s, takes_text)": "lvalue copies",
    "pending.then(takes_text)": "this future's value",
    "auto [a, b] = tine::join(takes_text, [] { return 1; })": "two callables",
    "tine::managed_block(takes_text)": "one callable",
    "group.fork(takes_text)": "no arguments, or with a token",
    "tine::parallel_for(0, 9, takes_text)": "one index",
    "tine::parallel_for(numbers, [] {})": "one element",
    "tine::parallel_reduce(0, 9, 0, takes_text, std::plus{})": "map of parallel_reduce",
    "tine::parallel_reduce(numbers, 0, takes_text)": "its combine",
    "tine::parallel_scan(numbers, numbers.begin(), 0, takes_text)": "combine of parallel_scan",
    "tine::parallel_sort(things)": "operator<",
    "tine::parallel_invoke([] {}, takes_text)": "need no arguments",
    "tine::post(takes_box, box)": CANNOT_COPY,
    "tine::submit(takes_box, box).get()": CANNOT_COPY,
    "tine::submit(job)": CANNOT_COPY,
    "tine::submit_with_deadline(tine::io, {}, takes_box, box)": CANNOT_COPY,
    "tine::async(takes_box, box).get()": CANNOT_COPY,
    "tine::async(tine::fresh_thread, takes_box, box).get()": CANNOT_COPY,
    "tine::submit_after(tine::io, 1s, takes_box, box)": CANNOT_COPY,
    "tine::post_after(tine::io, 1s, job)": CANNOT_COPY,
    "tine::post_every(tine::io, 1s, job)": CANNOT_COPY,
    "pending.then(job)": CANNOT_COPY,
    "group.fork(job)": CANNOT_COPY,
}

# What compiled before the explanations were added must not meet them.
STILL_VALID = """
template <class Fn, class = void> constexpr bool can_submit = false;
template <class Fn>
constexpr bool can_submit<Fn, std::void_t<decltype(tine::submit(std::declval<Fn>()))>> = true;
static_assert(can_submit<void (*)()> && !can_submit<void (*)(int)>);
static_assert(!std::is_invocable_v<decltype(tine::async), void(int&), int&>);

int post(const std::string&, const std::function<void(int)>&);
int join(std::string);
using namespace tine;
int own_functions_win = post("topic", [](int) {}) + join("a");
"""


def compile_text(command, source):
    ended = subprocess.run([*command, "-fsyntax-only", "-xc++", "-"], input=source, text=True,
                           capture_output=True)
    return ended.returncode == 0, ended.stderr


def fault_in(output, explanation):
    lines = output.splitlines()
    explained = [line for line in lines if re.search(r"error:.*(static.assert|tine needs)", line)]
    if len(explained) != 1 or explanation not in explained[0]:
        return f"does not get one explanation with {explanation!r}"
    if sum("error:" in line for line in lines) > 2 or len(lines) > MOST_LINES:
        return "gets more than its explanation"
    return None


def check_all(compiler, folder, step):
    # Precompiled, since the headers take far longer than the statements. Both compilers look for
    # a file of this name beside what -include names.
    prelude = folder / "prelude.hpp"
    prelude.write_text(PRELUDE)
    command = [*compiler, "-std=c++17"]
    subprocess.run([*command, "-xc++-header", prelude, "-o", f"{prelude}.gch"], check=True)
    command += ["-include", prelude]
    for statement, explanation in list(MISTAKES.items())[::step]:
        _, output = compile_text(command, f"void f() {{ {statement}; }}")
        yield statement, fault_in(output, explanation), output
    compiled, output = compile_text(command, STILL_VALID)
    yield "valid code", None if compiled else "does not compile", output

    root = Path(__file__).resolve().parents[2]
    for include in (root / "include", root / "compat/include"):
        for path in sorted(include.rglob("*.hpp"))[::step]:
            header = path.relative_to(include)
            if "detail" not in header.parts and "asio" not in str(header) and path.stem != "version":
                _, output = compile_text([*compiler, "-std=c++14"], f"#include <{header}>")
                yield f"<{header}> in C++14", fault_in(output, "-std=c++17"), output


def main():
    is_sample = sys.argv[1] == "--sample"
    compiler, step = (sys.argv[2:], SAMPLE_STEP) if is_sample else (sys.argv[1:], 1)
    with tempfile.TemporaryDirectory() as folder:
        results = list(check_all(compiler, Path(folder), step))
    failures = [result for result in results if result[1]]
    for subject, fault, output in failures:
        print(f"{subject} {fault}:\n{output}")
    print(f"{len(results) - len(failures)} passed, {len(failures)} failed")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
