/* SPDX-License-Identifier: MIT */
/* QEMU's RISC-V "virt" board in machine mode: the machine timer, and a 16550 UART behind a PLIC. */
#include "board.h"

#define REGISTER(type, address) (*(volatile type *)(address))

#define SOFTWARE_INTERRUPT REGISTER(uint32_t, 0x02000000)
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
enum { UART_IRQ = 10, UART_ON_RX_READY = 1, UART_ON_TX_READY = 1 << 1 };
enum { UART_RX_READY = 1, UART_TX_READY = 1 << 5 };
enum { MSTATUS_MIE = 1 << 3, CAUSE_SOFTWARE = 3, CAUSE_TIMER = 7, CAUSE_EXTERNAL = 11 };

#define CSR_READ(name, into) __asm__ volatile("csrr %0, " #name : "=r"(into))
#define CSR_WRITE(name, value) __asm__ volatile("csrw " #name ", %0" ::"r"(value) : "memory")
#define CSR_SET(name, bits) __asm__ volatile("csrs " #name ", %0" ::"r"(bits) : "memory")
#define CSR_CLEAR(name, bits) __asm__ volatile("csrc " #name ", %0" ::"r"(bits) : "memory")

static uint32_t read_timer(void) { return TIME_LOW; }

/* The counter and the alarm have 64 bits, in halves, and `count` is the low half. */
static void set_alarm(uint32_t count) {
    uint32_t high, low;
    do {
        high = TIME_HIGH;
        low = TIME_LOW;
    } while (high != TIME_HIGH);
    uint64_t alarm = ((uint64_t)high << 32 | low) + (uint64_t)(int32_t)(count - low);
    ALARM_HIGH = (uint32_t)(alarm >> 32);
    ALARM_LOW = (uint32_t)alarm;
}

static void wait_for_interrupt(void) { __asm__ volatile("wfi" ::: "memory"); }

const async_tick_source_t board_timer = {.read = read_timer,
                                         .set_alarm = set_alarm,
                                         .sleep = wait_for_interrupt,
                                         .hz = TIMER_HZ,
                                         .bits = 32};

/* An empty transmitter interrupts for as long as that is enabled. No task can add a byte between
 * the last take and the disabling, since this handler is above them all. */
static void uart_interrupt(void) {
    uint32_t source = PLIC_CLAIM;
    while (UART_STATUS & UART_RX_READY) (void)async_byte_ring_put(&uart_input, UART_DATA);
    if (UART_STATUS & UART_TX_READY) {
        uint8_t byte;
        if (async_byte_ring_take(&uart_output, &byte) == 0)
            UART_DATA = byte;
        else
            UART_INTERRUPTS = UART_ON_RX_READY;
    }
    PLIC_CLAIM = source;
}

void board_start_sending(async_byte_ring_t *ring) {
    (void)ring;
    UART_INTERRUPTS = UART_ON_RX_READY | UART_ON_TX_READY;
}

/* RISC-V does not nest handlers by itself: this lets the other two in while the tasks run. */
static void urgent_interrupt(void) {
    uint32_t resume_at, status;
    CSR_READ(mepc, resume_at);
    CSR_READ(mstatus, status);
    SOFTWARE_INTERRUPT = 0;
    CSR_CLEAR(mie, 1 << CAUSE_SOFTWARE);
    CSR_SET(mstatus, MSTATUS_MIE);
    async_interrupt_executor_run(&urgent);
    CSR_WRITE(mstatus, status);
    CSR_WRITE(mepc, resume_at);
    CSR_SET(mie, 1 << CAUSE_SOFTWARE);
}

void board_pend_urgent(void) { SOFTWARE_INTERRUPT = 1; }

__attribute__((interrupt("machine"), aligned(4))) static void trap(void) {
    uint32_t cause;
    CSR_READ(mcause, cause);
    switch (cause ^ 1U << 31) { /* that bit is set for an interrupt */
    case CAUSE_SOFTWARE: urgent_interrupt(); break;
    case CAUSE_TIMER: async_tick_park_on_alarm(&ticks); break;
    case CAUSE_EXTERNAL: uart_interrupt(); break;
    default:
        for (;;) continue;
    }
}

void board_start(void) {
    PLIC_UART_PRIORITY = 1;
    PLIC_ENABLE = 1 << UART_IRQ;
    UART_INTERRUPTS = UART_ON_RX_READY;
    CSR_WRITE(mtvec, trap);
    CSR_SET(mie, 1 << CAUSE_SOFTWARE | 1 << CAUSE_TIMER | 1 << CAUSE_EXTERNAL);
    CSR_SET(mstatus, MSTATUS_MIE);
}

/* This board has no pins. */
void board_set_led(bool lit) { (void)lit; }

void board_set_pulse_pin(bool high) { (void)high; }
