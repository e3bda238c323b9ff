/* SPDX-License-Identifier: MIT */
/* QEMU's RISC-V "virt" board in machine mode: the machine timer, and a 16550 UART behind a PLIC. */
#include "board.h"

#define REGISTER(type, address) (*(volatile type *)(address))

#define ALARM_LOW REGISTER(uint32_t, 0x02004000)
#define ALARM_HIGH REGISTER(uint32_t, 0x02004004)
#define TIME_LOW REGISTER(uint32_t, 0x0200BFF8)
#define TIME_HIGH REGISTER(uint32_t, 0x0200BFFC)

#define PLIC_UART_PRIORITY REGISTER(uint32_t, 0x0C000000 + 4 * UART_IRQ)
#define PLIC_ENABLE REGISTER(uint32_t, 0x0C002000)
#define PLIC_CLAIM REGISTER(uint32_t, 0x0C200004)

#define UART_DATA REGISTER(uint8_t, 0x10000000)
#define UART_INTERRUPTS REGISTER(uint8_t, 0x10000001)
#define UART_STATUS REGISTER(uint8_t, 0x10000005)

enum { TIMER_HZ = 10000000 };
enum { UART_IRQ = 10, UART_RX_READY = 1, UART_TX_READY = 1 << 5 };
enum { MSTATUS_MIE = 1 << 3, MIE_TIMER = 1 << 7, MIE_EXTERNAL = 1 << 11 };

/* This counter has 64 bits already, but they are read in halves. */
static uint64_t read_timer(void) {
    for (;;) {
        uint32_t high = TIME_HIGH;
        uint32_t low = TIME_LOW;
        if (high == TIME_HIGH) return (uint64_t)high << 32 | low;
    }
}

static int64_t now(void) { return async_ticks_to_ns(read_timer(), TIMER_HZ); }

/* The alarm is enabled only while interrupts are masked, so it ends `wfi` and needs no handler. */
static void sleep_for(int64_t timeout_ns) {
    uint64_t alarm = read_timer() + async_ticks_from_ns(timeout_ns, TIMER_HZ, UINT32_MAX);
    ALARM_HIGH = (uint32_t)(alarm >> 32);
    ALARM_LOW = (uint32_t)alarm;
    __asm__ volatile("csrs mie, %0\nwfi\ncsrc mie, %0" ::"r"(MIE_TIMER) : "memory");
}

const async_board_t board = {.now = now, .sleep = sleep_for};

__attribute__((interrupt("machine"), aligned(4))) static void uart_interrupt(void) {
    uint32_t source = PLIC_CLAIM;
    while (UART_STATUS & UART_RX_READY) board_on_receive((char)UART_DATA);
    PLIC_CLAIM = source;
}

void board_start(void) {
    PLIC_UART_PRIORITY = 1;
    PLIC_ENABLE = 1 << UART_IRQ;
    UART_INTERRUPTS = UART_RX_READY;
    __asm__ volatile("csrw mtvec, %0" ::"r"(uart_interrupt));
    __asm__ volatile("csrs mie, %0\ncsrs mstatus, %1" ::"r"(MIE_EXTERNAL), "r"(MSTATUS_MIE));
}

/* This board has no LED. */
void board_set_led(bool lit) { (void)lit; }

void board_write(char byte) {
    while (!(UART_STATUS & UART_TX_READY)) continue;
    UART_DATA = (uint8_t)byte;
}
