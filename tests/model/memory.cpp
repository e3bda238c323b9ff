/* SPDX-License-Identifier: MIT */
/* Gives each byte that the C code touches a variable in Relacy, and each atomic word an atomic. */
#include "bridge.h"

namespace {

/* Relacy's starts at 0 for every thread, so it holds the distance from the word's first value. */
struct Atomic {
    rl::generic_atomic<uint64_t, true> offset;
    uint64_t first, latest;
};

/* Eight aligned bytes. */
struct Cell {
    uintptr_t number;
    rl::var_data *bytes[8];
    uint8_t freed;
    Atomic *atomics[2];
    alignas(Atomic) char room[2][sizeof(Atomic)];
};

/* Relacy takes over the allocator, so the table is fixed. */
constexpr size_t CELLS = 8192;
Cell cells[CELLS];
Cell *used[CELLS / 2];
size_t used_count;

Cell &cell_at(uintptr_t address) {
    uintptr_t number = address / 8;
    size_t index = number % CELLS;
    while (cells[index].number && cells[index].number != number) index = (index + 1) % CELLS;
    if (!cells[index].number) {
        RL_VERIFY(used_count < CELLS / 2);
        used[used_count++] = &cells[index];
        cells[index].number = number;
    }
    return cells[index];
}

void forget(Atomic *&atomic) {
    if (atomic) atomic->~Atomic();
    atomic = nullptr;
}

enum Access { READ, WRITE, FREE };

void touch(const void *memory, size_t size, Access access, const rl::debug_info &where) {
    if (!threads_started || is_thread_local(memory)) return;
    rl::context &context = rl::ctx();
    for (uintptr_t at = uintptr_t(memory); at < uintptr_t(memory) + size; at++) {
        Cell &cell = cell_at(at);
        rl::var_data *&byte = cell.bytes[at % 8];
        if (cell.freed >> at % 8 & 1)
            context.fail_test("", rl::test_result_access_to_freed_memory, where);
        if (!byte) byte = context.var_ctor();
        if (!(access == READ ? byte->load(*context.threadx_) : byte->store(*context.threadx_)))
            context.fail_test("", rl::test_result_data_race, where);
        if (access == WRITE) forget(cell.atomics[at % 8 / 4]);
        if (access == FREE) cell.freed |= uint8_t(1U << at % 8);
    }
}

Atomic &atomic_at(const void *word, uint64_t value) {
    Cell &cell = cell_at(uintptr_t(word));
    size_t half = uintptr_t(word) % 8 / 4;
    Atomic *&atomic = cell.atomics[half];
    if (atomic && atomic->latest != value) forget(atomic); /* a memset has been over it */
    if (!atomic) {
        atomic = ::new (cell.room[half]) Atomic;
        atomic->first = atomic->latest = value;
        /* Relacy takes a first value for seen by all, and would never let a load go back to it. */
        auto *data = static_cast<rl::atomic_data_impl<MAX_THREADS> *>(atomic->offset.impl_);
        for (rl::timestamp_t &seen : data->history_[atomic->offset.last_index_].first_seen_order_)
            seen = rl::timestamp_t(-1);
    }
    return *atomic;
}

uint64_t read_word(const void *word, size_t size) {
    return size == 4 ? *static_cast<const uint32_t *>(word) : *static_cast<const uint64_t *>(word);
}

void write_word(const void *word, size_t size, uint64_t value) {
    if (size == 4)
        *static_cast<uint32_t *>(const_cast<void *>(word)) = uint32_t(value);
    else
        *static_cast<uint64_t *>(const_cast<void *>(word)) = value;
}

rl::memory_order order_of(model_order_t order) {
    const rl::memory_order orders[] = {rl::mo_relaxed, rl::mo_acquire, rl::mo_release,
                                       rl::mo_acq_rel, rl::mo_seq_cst};
    return orders[order];
}

} // namespace

void forget_memory(bool after_failure) {
    for (; used_count > 0; used_count--) {
        Cell &cell = *used[used_count - 1];
        if (!after_failure) {
            for (rl::var_data *byte : cell.bytes)
                if (byte) rl::ctx().var_dtor(byte);
            for (Atomic *&atomic : cell.atomics) forget(atomic);
        }
        cell = Cell();
    }
}

/* The word in memory always holds its latest value. */
uint64_t model_atomic(const model_site_t *site, const void *word, size_t size, uint64_t operand,
                      uint64_t expected) {
    const rl::debug_info where(site->function, site->file, site->line);
    let_others_run();
    uint64_t old = read_word(word, size);
    bool writes = site->op != MODEL_LOAD && (site->op != MODEL_CAS || old == expected);
    if (writes) write_word(word, size, site->op == MODEL_ADD ? old + operand : operand);
    if (!threads_started) return old;

    rl::preemption_disabler indivisible(rl::ctx());
    touch(word, size, READ, where); /* it races with a plain write or a free, and nothing else */
    Atomic &atomic = atomic_at(word, old);
    rl::memory_order order = order_of(order_at(site));
    atomic.latest = read_word(word, size);
    uint64_t offset = atomic.latest - atomic.first;
    if (site->op == MODEL_LOAD) return atomic.first + atomic.offset.load(order, where);
    if (site->op == MODEL_STORE) {
        atomic.offset.store(offset, order, where);
    } else if (writes) {
        atomic.offset.exchange(offset, order, where);
    } else {
        uint64_t other = offset + 1;
        rl::memory_order failure = order_of(site->failure_order);
        atomic.offset.compare_exchange_strong(other, offset, failure, where);
    }
    return old;
}

void model_free(const void *memory, size_t size) { touch(memory, size, FREE, RL_INFO); }

/* What the compiler calls under -fsanitize=thread. */
extern "C" {

#define HOOKS(size)                                                              \
    void __tsan_read##size(void *memory) { touch(memory, size, READ, RL_INFO); } \
    void __tsan_write##size(void *memory) { touch(memory, size, WRITE, RL_INFO); }
HOOKS(1)
HOOKS(2)
HOOKS(4)
HOOKS(8)
HOOKS(16)

void __tsan_read_range(void *memory, size_t size) { touch(memory, size, READ, RL_INFO); }
void __tsan_write_range(void *memory, size_t size) { touch(memory, size, WRITE, RL_INFO); }
void __tsan_init() {}
void __tsan_func_entry(void *) {}
void __tsan_func_exit() {}
}
