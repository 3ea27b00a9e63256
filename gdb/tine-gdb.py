"""Teaches GDB about tine: printers for futures and executors, and the command tine-tasks.

It only reads memory, so it works on a core file. Load it with `source PREFIX/lib/tine/tine-gdb.py`.
"""

from __future__ import annotations

import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import gdb
import gdb.printing

TYPES_FILE = Path(__file__).resolve().with_name("tine-types.debug")

# Flags of tine::detail::completion.
DONE, CLAIMED, CANCELLED, WATCHED = 2, 4, 32, 64
# The limits of dump_tasks().
MOST_GROUPS, MOST_LABELS, MOST_LINES, DEEPEST_CHAIN, MOST_OF_A_CYCLE = 40, 3, 16, 1000, 10


def load_types() -> gdb.Type:
    try:
        return gdb.lookup_type("tine::detail::debugger_types")
    except gdb.error:
        # Its one variable is put where no program has memory, so that it names no user's address.
        gdb.execute(f"with confirm off -- add-symbol-file {json.dumps(str(TYPES_FILE))} -o {1 << 62}",
                    to_string=True)
        return gdb.lookup_type("tine::detail::debugger_types")


def object_at(address: int, of_type: gdb.Type) -> gdb.Value:
    # As an array of one, or GDB would look for its dynamic type, and warn if that has a lambda.
    return gdb.Value(address).cast(of_type.array(0).pointer()).dereference()[0]


def view(address: int, role: str) -> gdb.Value:
    """The object at `address`, of the type that this member of debugger_types points to."""
    return object_at(address, load_types()[role].type.strip_typedefs().target())


def word_at(address: int, size: int = 8) -> int:
    return int.from_bytes(gdb.selected_inferior().read_memory(address, size), "little")


def raw(value: gdb.Value) -> int:
    """The number or pointer that an atomic, a smart pointer or a time point starts with."""
    return word_at(int(value.address), min(value.type.sizeof, 8))


def elements(deque: gdb.Value) -> Iterator[gdb.Value]:
    """Those of a std::deque. libstdc++'s own printers may not be loaded."""
    start, finish = deque["_M_impl"]["_M_start"], deque["_M_impl"]["_M_finish"]
    per_block = int(start["_M_last"] - start["_M_first"])
    first = int(start["_M_cur"] - start["_M_first"])
    end = int(finish["_M_node"] - start["_M_node"]) * per_block + int(finish["_M_cur"] - finish["_M_first"])
    return (start["_M_node"][index // per_block][index % per_block] for index in range(first, end))


def items_of(array: gdb.Value) -> list[gdb.Value]:
    """Those of a std::array."""
    first = array.address.cast(array.type.strip_typedefs().template_argument(0).pointer())
    return [first[index] for index in range(array.type.sizeof // first.dereference().type.sizeof)]


def enumerator(value: gdb.Value) -> str:
    return str(value).rpartition("::")[2]


def held_by_atomic(atomic: gdb.Value) -> str:
    return enumerator(object_at(int(atomic.address), atomic.type.template_argument(0)))


def text_of(label: gdb.Value) -> str:
    size = int(label["size"])
    return bytes(gdb.selected_inferior().read_memory(label.address, size)).decode(errors="replace")


def quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def roots() -> gdb.Value:
    return view(int(gdb.parse_and_eval("(unsigned long) &'tine::detail::for_debuggers'")), "roots")


class Scheduler:
    def __init__(self, address: int) -> None:
        self.value = view(address, "pool")
        threads = self.value["threads"]
        self.name = gdb.Value(raw(threads["config_"]["name"])).cast(
            gdb.lookup_type("char").pointer()).string(errors="replace")
        self.kind = enumerator(threads["config_"]["kind"])
        self.phase = held_by_atomic(threads["lifecycle"]["phase_"])
        self.threads = int(threads["launcher"]["threads_"])
        self.workers = list(elements(threads["records"]["records_"]))

    def count(self, stage: str) -> int:
        stages = [self.value["outsiders_"][stage], *(each["counts"][stage] for each in self.workers)]
        if stage == "submitted":
            stages += [entrance[stage] for entrance in items_of(self.value["entrances_"])]
        return sum(raw(each["calls_"]) + raw(each["others_"]) for each in stages)

    def queued(self) -> int:
        return max(self.count("submitted") - self.count("started") - self.count("cancelled"), 0)


def schedulers() -> dict[int, Scheduler]:
    newest = roots()["schedulers"]["newest_"]
    index = gdb.Value(raw(newest)).cast(newest.type.strip_typedefs().template_argument(0))
    # libstdc++'s printer cannot find this map's node type, so this walks the tree.
    nodes = [index["value"]["by_id"]["_M_t"]["_M_impl"]["_M_header"]["_M_parent"]] if index else []
    found: dict[int, Scheduler] = {}
    while nodes:
        if node := nodes.pop():
            entry = view(int(node + 1), "listing")
            found[int(entry["first"])] = Scheduler(int(entry["second"]["listed"]))
            nodes += [node["_M_left"], node["_M_right"]]
    return found


def doing_of(awaited: gdb.Value) -> str:
    if enumerator(awaited["kind"]) != "promised":
        return "waiting for a task"
    return items_of(roots()["wording"])[int(awaited["subject"])].string()


@dataclass
class Work:
    noun: str
    place: int
    doing: str
    label: str = ""
    lines: tuple[str, ...] = ()
    age: int | None = None
    count: int = 1
    # What it waits for, and what it holds up: addresses, and the odd numbers of locks' holders.
    needs: list[int] = field(default_factory=list)
    makes: list[int] = field(default_factory=list)


def listed_waits() -> Iterator[gdb.Value]:
    for shelf in items_of(roots()["shelves"].dereference()):
        address = raw(shelf["newest"])
        while address:
            segment = view(address, "segment")
            slots = gdb.selected_inferior().read_memory(raw(segment["slots"]), 8 * int(segment["size"]))
            yield from (view(entry & ~1, "thread") for entry in memoryview(bytes(slots)).cast("Q") if entry)
            address = int(segment["older"])


def lines_of(site: gdb.Value) -> tuple[str, ...]:
    lines: dict[str, None] = {}
    for _ in range(DEEPEST_CHAIN):
        if not site or len(lines) == MOST_LINES:
            break
        line = site["line"]
        lines[f"{line['file'].string()}:{int(line['number'])}, in {line['function'].string()}"] = None
        site = site["outer"]
    return tuple(lines)


def held_up_with(result: int) -> list[int]:
    future = view(result, "future")
    return [result, raw(future["watched_by"])] if raw(future["state"]) & WATCHED else [result]


def feeder_of(awaited: gdb.Value) -> int:
    subject = enumerator(awaited["subject"]) if enumerator(awaited["kind"]) == "promised" else ""
    if subject == "mutex":
        return 0 if raw(awaited["state"]) & CLAIMED else word_at(int(awaited["fed_by"]))
    return 0 if subject in ("", "coroutine") else int(awaited["fed_by"])


def work_of(wait: gdb.Value, now: int) -> Work:
    is_thread = bool(wait["is_thread"])
    noun = "coroutine" if not is_thread else "task" if wait["record"] else "thread"
    if wait["simulation"]:
        now = raw(roots()["simulated_now"].dereference())
    work = Work(noun, int(wait["place"]), "queued", lines=lines_of(wait["site"]),
                label=text_of(wait["marks"]["label"]["text"]) if wait["marks"] else "",
                age=now - raw(wait["since"]))
    awaited = view(int(wait["awaited"]), "future") if wait["awaited"] else None
    if awaited is None or (not is_thread and raw(awaited["state"]) & DONE):
        return work
    work.doing = doing_of(awaited)
    work.needs = [address for address in (int(wait["awaited"]), feeder_of(awaited)) if address]
    work.makes = [int(wait["marks"]["lock_holder"])] if wait["marks"] else []
    if wait["result"]:
        work.makes += held_up_with(int(wait["result"]))
    if is_thread:
        work.makes.append(int(wait["coroutine"]))
        running = wait["tasks"]
        while running:
            work.makes += held_up_with(word_at(int(running)))
            running = running["outer"]
    return work


def all_work(pools: dict[int, Scheduler]) -> list[Work]:
    waits = list(listed_waits())
    now = max((raw(wait["since"]) for wait in waits if not wait["simulation"]), default=0)
    found = [work_of(wait, now) for wait in waits]
    waiting_workers = {int(wait["record"]) for wait in waits if wait["is_thread"]}
    queued_coroutines = Counter(work.place for work in found if work.doing == "queued")
    for place, pool in pools.items():
        for worker in pool.workers:
            meter = worker["meter"]
            turn, doing = raw(meter["heartbeat_"]), held_by_atomic(worker["doing"])
            if turn % 2 == 1 and doing != "polling" and int(worker.address) not in waiting_workers:
                has_label = int(meter["shared_"]["labelled_turn"]) == turn
                found.append(Work("task", place, "blocked" if doing in ("blocked", "rescued") else "running",
                                  text_of(meter["shared_"]["label"]) if has_label else ""))
        if (queued := pool.queued() - queued_coroutines[place]) > 0:
            found.append(Work("task", place, "queued", count=queued))
    return found


def find_cycle(found: list[Work]) -> list[Work]:
    makers: dict[int, list[int]] = defaultdict(list)
    for number, work in enumerate(found):
        for address in work.makes:
            makers[address].append(number)
    seen: set[int] = set()
    # The path of a depth-first search, and what each step has yet to try. -1 leads to every wait.
    path: dict[int, list[int]] = {-1: list(range(len(found)))}
    while path:
        untried = path[next(reversed(path))]
        if not untried:
            path.popitem()
        elif (number := untried.pop()) in path:
            numbers = list(path)
            return [found[each] for each in numbers[numbers.index(number):]]
        elif number not in seen:
            seen.add(number)
            path[number] = [maker for address in found[number].needs for maker in makers[address]]
    return []


def describe(group: list[Work], pools: dict[int, Scheduler]) -> str:
    first, count = group[0], sum(work.count for work in group)
    text = f"{count} {first.noun}{'s' if count != 1 else ''}"
    if first.place in pools:
        text += f" on {quoted(pools[first.place].name)}"
    text += f", {first.doing}"
    if ages := sorted({work.age // 1_000_000 / 1000 for work in group if work.age is not None}):
        text += f", age {ages[0]:g}s" + (f" to {ages[-1]:g}s" if len(ages) > 1 else "")
    if labels := sorted({work.label for work in group if work.label}):
        text += "\n    labelled " + ", ".join(map(quoted, labels[:MOST_LABELS]))
        text += f", and {len(labels) - MOST_LABELS} more" if len(labels) > MOST_LABELS else ""
    for number, line in enumerate(first.lines):
        text += f"\n    {'awaited at' if number else 'at'} {line}"
    return text


class TineTasks(gdb.Command):
    """List tine's running, queued and waiting tasks, as tine::dump_tasks() does.

    A core file does not record the time, so ages count up to the start of the newest wait."""

    def __init__(self) -> None:
        super().__init__("tine-tasks", gdb.COMMAND_STATUS)

    def invoke(self, argument: str, from_tty: bool) -> None:
        pools = schedulers()
        found = all_work(pools)
        if not found:
            print("No task is running, queued or waiting.")
        if cycle := find_cycle(found):
            print(f"A cycle of {len(cycle)} wait{'s' if len(cycle) != 1 else ''}. Each is held up by "
                  "the next, and the last by the first:")
            for work in cycle[:MOST_OF_A_CYCLE]:
                print(describe([work], pools))
            print("All tasks:")
        groups: dict[tuple[object, ...], list[Work]] = defaultdict(list)
        for work in found:
            groups[work.noun, work.place, work.doing, work.lines].append(work)
        oldest_first = sorted(groups.values(), key=lambda group: -max(each.age or 0 for each in group))
        for group in oldest_first[:MOST_GROUPS]:
            print(describe(group, pools))
        if len(groups) > MOST_GROUPS:
            print(f"and {len(groups) - MOST_GROUPS} younger groups")


class FuturePrinter:
    def __init__(self, value: gdb.Value) -> None:
        self.name = value.type.strip_typedefs().tag
        handle = value["state_"]
        self.state_type = handle.type.strip_typedefs().template_argument(0)
        self.state = raw(handle) if handle.address else None

    def to_string(self) -> str:
        return f"{self.name} ({self.status()})"

    def status(self) -> str:
        if self.state is None:
            return "optimized out"
        if not self.state:
            return "not valid"
        future = view(self.state, "future")
        flags = raw(future["state"])
        if flags & DONE:
            return "cancelled" if flags & CANCELLED else "ready" if self.has_value() else "failed"
        if enumerator(future["kind"]) == "promised":
            return "pending" if enumerator(future["subject"]) == "future" else doing_of(future)
        return "running" if flags & CLAIMED else "queued"

    def outcome(self) -> gdb.Value:
        """A std::variant of the exception and a box that holds the value."""
        return object_at(self.state, self.state_type)["result_"]["value_"]["state_"]

    def has_value(self) -> bool:
        return int(self.outcome()["_M_index"]) == 1

    def children(self) -> Iterator[tuple[str, gdb.Value]]:
        if self.status() == "ready" and not self.name.endswith("<void>"):
            room = self.outcome()["_M_u"]["_M_rest"]["_M_first"]
            yield "value", object_at(int(room.address), room.type.template_argument(0))["value"]


class ExecutorPrinter:
    def __init__(self, value: gdb.Value) -> None:
        self.value = value

    def to_string(self) -> str:
        pool = Scheduler(raw(self.value["scheduler_"]))
        completed = pool.count("completed")
        return (f"tine executor {quoted(pool.name)} ({pool.kind}, {pool.phase}): {pool.threads} threads, "
                f"{pool.count('started') - completed} running, {pool.queued()} queued, {completed} completed")


def make_printers() -> gdb.printing.RegexpCollectionPrettyPrinter:
    printers = gdb.printing.RegexpCollectionPrettyPrinter("tine")
    printers.add_printer("future", r"^tine::future<.*>$", FuturePrinter)
    printers.add_printer(
        "executor", r"^tine::(executor|work_stealing_pool|fifo_executor|blocking_executor)$",
        ExecutorPrinter)
    return printers


load_types()  # Now, since GDB must not load a file while it prints a frame.
gdb.printing.register_pretty_printer(None, make_printers(), replace=True)
TineTasks()
