# SPDX-License-Identifier: MIT
"""The gdb command `async-tasks`, which prints a dump from a stopped process or a core file.

It reads memory and calls nothing, and needs the debug information of the libraries.
"""

from collections.abc import Iterator

import gdb  # type: ignore[import]

INSIDE_ONE, INSIDE_MANY, INSIDE_TASK, INSIDE_HERE = 1, 2, 3, 4
STEP_EXITING, STEP_DROPPING, STEP_SHIFT, STEP_DONE = 1, 2, 2, 0xFFFFFFFF
POINT_LINE = 2
TASK_ABORTED = 1
DEEPEST = 32


def at(address: int, type_name: str) -> gdb.Value:
    """The object of that type at an address."""
    return gdb.Value(address).cast(gdb.lookup_type(type_name).pointer()).dereference()


def has(value: gdb.Value, member: str) -> bool:
    return any(field.name == member for field in value.type.strip_typedefs().fields())


def children(futures: gdb.Value) -> Iterator[gdb.Value]:
    """The pointers in an async_futures_t."""
    stride = int(futures["stride_"])
    for index in range(int(futures["count"])):
        if stride > 1:
            yield at(int(futures["array_"]) + index * stride, "async_future_t").address
        else:
            yield futures["pointers_" if stride else "few_"][index]


def position(ops: gdb.Value, step: int) -> str:
    point = step >> STEP_SHIFT
    file = ops["file"].string()
    text = f" at {file}:{point - POINT_LINE}" if point >= POINT_LINE else f" in {file}"
    text += ", in ASYNC_FINALLY" if step & STEP_EXITING else ""
    return text + (", dropping" if step & STEP_DROPPING else "")


def is_live(future: gdb.Value) -> bool:
    return bool(future) and bool(future["ops"]) and int(future["step"]) != STEP_DONE


def only_child(future: gdb.Value) -> gdb.Value:
    """A pointer to the one future that this one runs, which may be null."""
    inside, member = int(future["ops"]["inside_"]), int(future) + int(future["ops"]["inside_at_"])
    if inside == INSIDE_ONE:
        return gdb.Value(member).cast(future.type.pointer()).dereference()
    return gdb.Value(member if inside == INSIDE_HERE else 0).cast(future.type)


def chain(future: gdb.Value, depth: int = 1) -> Iterator[str]:
    """The lines for a pointer to a future, and for what that awaits."""
    if not is_live(future):
        return
    while future["ops"]["name"].string().startswith("async__") and is_live(only_child(future)):
        future = only_child(future)
    if depth > DEEPEST:
        yield "  " * depth + "..."
        return
    ops, step = future["ops"], int(future["step"])
    inside, member = int(ops["inside_"]), int(future) + int(ops["inside_at_"])
    pointer = gdb.Value(member).cast(future.type.pointer()).dereference()
    line = "  " * depth + ops["name"].string() + (position(ops, step) if ops["file"] else "")
    if inside == INSIDE_TASK and step:
        line += " of " + at(int(pointer), "async_task_t")["future"]["ops"]["name"].string()
    yield line
    yield from chain(only_child(future), depth + 1)
    if inside == INSIDE_MANY:
        for child in children(at(member, "async_futures_t")):
            yield from chain(child, depth + 1)


def linked(link: gdb.Value) -> Iterator[gdb.Value]:
    """Pointers to the tasks of a list through `live_`."""
    offset = gdb.lookup_type("async_task_t").strip_typedefs()["live_"].bitpos // 8
    while link:
        yield at(int(link) - offset, "async_task_t").address
        link = link["next"]


Entry = tuple[int, str, gdb.Value]
"""A task's number, its state, and a pointer to it."""


def numbered_entries(owner: gdb.Value) -> Iterator[Entry]:
    """For a local executor or a simulation, whose tasks keep their number in `state`."""
    live = owner["live_"]
    for task in linked(live["first" if has(live, "first") else "next"]):
        posted = has(owner, "first_inbox_") and task["inbox_next_"]
        state = "ready" if int(task["state"]) & 1 or posted else "waiting"
        running = has(owner, "polling_") and owner["polling_"] == task
        yield int(task["state"]) >> 1, "running" if running else state, task
    if has(owner, "first_inbox_"):  # spawned from outside, and not numbered yet
        number, task = int(owner["last_order_"]) >> 1, owner["first_inbox_"]
        while task:
            if not task["state"]:
                number += 1
                yield number, "ready", task
            task = task["inbox_next_"] if task["inbox_next_"] != task else None


def pool_entries(pool: gdb.Value, workers: list[gdb.Value]) -> Iterator[Entry]:
    found = [("running", worker["running_"]) for worker in workers if worker["running_"]]
    for ring in (worker["ring_"] for worker in workers):
        size = ring["slots"].type.range()[1] + 1
        found += [("ready", ring["slots"][i % size]) for i in range(ring["head"], ring["tail"])]
    task = pool["first_inbox_"]
    for _ in range(int(pool["inbox_length_"])):
        found.append(("ready", task))
        task = task["next"]
    for worker in workers:
        found += [("waiting", t) for t in linked(worker["owned_"]["tasks"]["first"]) if not t["state"]]
    return ((number, state, task) for number, (state, task) in enumerate(found, 1))


def dump(owner: gdb.Value) -> Iterator[str]:
    """The lines for a runtime, a pool, a local executor or a simulation."""
    if has(owner, "pooled_"):
        owner = owner["pool_" if owner["pooled_"] else "local_"]
    if has(owner, "workers_"):
        counted = [owner["workers_"][i] for i in range(owner["worker_count_"])]
        entries = list(pool_entries(owner, counted))
    else:
        counted, entries = [owner], list(numbered_entries(owner))

    heading = f"{len(entries)} task{'' if len(entries) == 1 else 's'}"
    if has(owner, "counters_"):
        polls, wakes, parks = (int(owner["counters_"][n]) for n in ("polls", "wakes", "parks"))
        heading += f"; polls {polls}, wakes {wakes}, parks {parks}"
    elif has(owner, "outside_wakes_"):
        polls, wakes, parks = (sum(int(c[n]) for c in counted) for n in ("polls_", "wakes_", "parks_"))
        heading += f"; polls {polls}, wakes {wakes + int(owner['outside_wakes_'])}, parks {parks}"
    yield heading
    for number, state, task in entries:
        yield f"task {number}: {state}{', aborted' if int(task['status_']) & TASK_ABORTED else ''}"
        yield from chain(task["future"])


def is_table(ops: gdb.Value, name: str) -> bool:
    symbol = gdb.lookup_global_symbol(name)
    return bool(symbol) and int(symbol.value().address) == int(ops)


def running_executors() -> Iterator[gdb.Value]:
    """What the threads are running, told apart by their tables of operations."""
    chosen, frame, found = gdb.selected_thread(), gdb.selected_frame(), {}
    for thread in gdb.selected_inferior().threads():
        thread.switch()
        if executor := gdb.parse_and_eval("async__current"):
            found[int(executor)] = executor["ops"]
    chosen.switch()
    frame.select()
    for address, ops in found.items():
        if is_table(ops, "async__local_ops"):
            yield at(address, "async_local_t")
        elif is_table(ops, "async__pool_ops"):
            yield at(address, "async_pool_t")
        elif is_table(ops, "async__sim_executor_ops"):
            yield at(address, "async_sim_host_t")["sim_"].dereference()


class AsyncTasks(gdb.Command):  # type: ignore[misc]
    """Print every live task of libasync, with its state and what it awaits.

    Usage: async-tasks [EXPRESSION]
    EXPRESSION is a runtime, a pool, a local executor or a simulation, or a pointer to one.
    Without it, those that the threads are running are printed."""

    def __init__(self) -> None:
        super().__init__("async-tasks", gdb.COMMAND_DATA, gdb.COMPLETE_EXPRESSION)

    def invoke(self, argument: str, _from_tty: bool) -> None:
        try:
            owners = [gdb.parse_and_eval(argument)] if argument else list(running_executors())
            if not owners:
                raise gdb.GdbError("No thread is running an executor. Name one: async-tasks runtime")
            for owner in owners:
                if owner.type.strip_typedefs().code == gdb.TYPE_CODE_PTR:
                    owner = owner.dereference()
                for line in dump(owner):
                    gdb.write("".join(c if c.isprintable() else "?" for c in line) + "\n")
        except (gdb.error, TypeError) as error:
            hint = "It takes an executor, and needs libasync's debug information."
            raise gdb.GdbError(f"async-tasks: {error} {hint}") from None


AsyncTasks()
