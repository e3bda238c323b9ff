/* SPDX-License-Identifier: MIT */
/* A port for Cortex-R and Cortex-A, as a program would write it. tools/cross.sh builds it whole,
 * without its masking, and without its critical section too. Its board has a pretended clock. */
#include <libasync/time.h>
#include <stdio.h>
#include <stdlib.h>

enum { IRQ_MASKED = 1 << 7 };

static uint32_t irq_state(void) {
    uint32_t status;
    __asm__ volatile("mrs %0, cpsr" : "=r"(status));
    return status & IRQ_MASKED;
}

static unsigned sections;

#ifndef WITHOUT_SECTION
uint32_t async_critical_enter(void) {
    uint32_t saved = irq_state();
    __asm__ volatile("cpsid i" ::: "memory");
    sections++;
    return saved;
}

void async_critical_exit(uint32_t saved) {
    if (!saved) __asm__ volatile("cpsie i" ::: "memory");
}
#endif

#ifndef WITHOUT_MASKING
uint32_t async_interrupts_mask(void) { return async_critical_enter(); }
void async_interrupts_restore(uint32_t saved) { async_critical_exit(saved); }
#endif

static int64_t clock_ns;

static int64_t board_now(void) { return clock_ns; }

static void board_sleep(int64_t timeout_ns) {
    if (!irq_state()) exit(EXIT_FAILURE);
    clock_ns += timeout_ns;
}

static void print_panic(const char *file, int line, const char *message) {
    (void)printf("%s:%d: %s\n", file, line, message);
    exit(EXIT_FAILURE);
}

static const async_board_t board = {board_now, board_sleep};
static async_board_park_t park = ASYNC_BOARD_PARK_INIT(&board);
static async_timers_t timers = ASYNC_TIMERS_INIT(timers, &park.park);
static async_local_t local = ASYNC_LOCAL_INIT(&timers.park);

int main(void) {
    (void)async_panic_set_hook(print_panic);
    __asm__ volatile("cpsie i" ::: "memory");
    async_sleep_t nap = async_sleep(ASYNC_MS(5));
    int error = async_local_block_on(&local, &nap.future);
    bool right = !error && clock_ns == ASYNC_MS(5) && sections > 0 && !irq_state();
    return right ? EXIT_SUCCESS : EXIT_FAILURE;
}
