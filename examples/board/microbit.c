/* SPDX-License-Identifier: MIT */
/* The BBC micro:bit's nRF51822, a Cortex-M0. TIMER0 is both the clock and the alarm. */
#include "board.h"

#define REGISTER(address) (*(volatile uint32_t *)(address))

#define UART_START_RX REGISTER(0x40002000)
#define UART_START_TX REGISTER(0x40002008)
#define UART_RX_READY REGISTER(0x40002108)
#define UART_TX_READY REGISTER(0x4000211C)
#define UART_INTERRUPTS REGISTER(0x40002304)
#define UART_ENABLE REGISTER(0x40002500)
#define UART_TX_PIN REGISTER(0x4000250C)
#define UART_RX_PIN REGISTER(0x40002514)
#define UART_RX REGISTER(0x40002518)
#define UART_TX REGISTER(0x4000251C)
#define UART_BAUD_RATE REGISTER(0x40002524)

#define TIMER_START REGISTER(0x40008000)
#define TIMER_CAPTURE REGISTER(0x40008044)
#define TIMER_ALARM_RANG REGISTER(0x40008140)
#define TIMER_INTERRUPTS REGISTER(0x40008304)
#define TIMER_WIDTH REGISTER(0x40008508)
#define TIMER_PRESCALER REGISTER(0x40008510)
#define TIMER_ALARM REGISTER(0x40008540)
#define TIMER_CAPTURED REGISTER(0x40008544)

#define GPIO_SET REGISTER(0x50000508)
#define GPIO_CLEAR REGISTER(0x5000050C)
#define GPIO_MAKE_OUTPUT REGISTER(0x50000518)

#define NVIC_ENABLE REGISTER(0xE000E100)
#define NVIC_PEND REGISTER(0xE000E200)
#define SYSTEM_CONTROL REGISTER(0xE000ED04)
#define SYSTEM_PRIORITIES REGISTER(0xE000ED20)

enum { UART_IRQ = 2, UART_ON = 4, BAUD_115200 = 0x01D7E000 };
enum { UART_ON_RX_READY = 1 << 2, UART_ON_TX_READY = 1 << 7 };
enum { TIMER_IRQ = 8, TIMER_32_BITS = 3, TIMER_ON_ALARM = 1 << 16 };
enum { TIMER_HZ = 1000000, TIMER_HALVINGS_OF_16_MHZ = 4 };
enum { PENDSV = 14, PENDSV_SET = 1 << 28, PENDSV_LOWEST = 0xFF << 16 };
enum { PIN_PULSE = 3, PIN_LED_COLUMN = 4, PIN_LED_ROW = 13, PIN_TX = 24, PIN_RX = 25 };

static uint32_t read_timer(void) {
    TIMER_CAPTURE = 1;
    return TIMER_CAPTURED;
}

static void set_alarm(uint32_t count) { TIMER_ALARM = count; }

static void wait_for_interrupt(void) { __asm__ volatile("wfi" ::: "memory"); }

const async_tick_source_t board_timer = {.read = read_timer,
                                         .set_alarm = set_alarm,
                                         .sleep = wait_for_interrupt,
                                         .hz = TIMER_HZ,
                                         .bits = 32};

static void timer_interrupt(void) {
    TIMER_ALARM_RANG = 0;
    async_tick_park_on_alarm(&ticks);
}

/* Only this handler touches the UART, so sending cannot race with the start of more. */
static void uart_interrupt(void) {
    static bool sending;
    while (UART_RX_READY) {
        UART_RX_READY = 0;
        (void)async_byte_ring_put(&uart_input, (uint8_t)UART_RX);
    }
    if (sending && !UART_TX_READY) return;
    UART_TX_READY = 0;
    uint8_t byte;
    sending = async_byte_ring_take(&uart_output, &byte) == 0;
    if (sending) UART_TX = byte;
}

void board_start_sending(async_byte_ring_t *ring) {
    (void)ring;
    NVIC_PEND = 1 << UART_IRQ;
}

static void urgent_interrupt(void) { async_interrupt_executor_run(&urgent); }

void board_pend_urgent(void) { SYSTEM_CONTROL = PENDSV_SET; }

void board_start(void) {
    GPIO_SET = 1 << PIN_TX;
    GPIO_MAKE_OUTPUT = 1 << PIN_PULSE | 1 << PIN_LED_COLUMN | 1 << PIN_LED_ROW | 1 << PIN_TX;

    TIMER_WIDTH = TIMER_32_BITS;
    TIMER_PRESCALER = TIMER_HALVINGS_OF_16_MHZ;
    TIMER_INTERRUPTS = TIMER_ON_ALARM;
    TIMER_START = 1;

    UART_TX_PIN = PIN_TX;
    UART_RX_PIN = PIN_RX;
    UART_BAUD_RATE = BAUD_115200;
    UART_ENABLE = UART_ON;
    UART_INTERRUPTS = UART_ON_RX_READY | UART_ON_TX_READY;
    UART_START_TX = 1;
    UART_START_RX = 1;

    SYSTEM_PRIORITIES = PENDSV_LOWEST;
    NVIC_ENABLE = 1 << UART_IRQ | 1 << TIMER_IRQ;
}

static void set_pin(unsigned pin, bool high) {
    if (high)
        GPIO_SET = 1U << pin;
    else
        GPIO_CLEAR = 1U << pin;
}

void board_set_led(bool lit) { set_pin(PIN_LED_ROW, lit); }

void board_set_pulse_pin(bool high) { set_pin(PIN_PULSE, high); }

static void halt(void) {
    for (;;) continue;
}

/* NOLINTBEGIN(bugprone-reserved-identifier): picolibc's names. Its own table has no devices. */
extern char __stack[];
void _start(void);

__attribute__((section(".data.init.enter"), used)) const struct {
    void *stack;
    void (*system[15])(void);
    void (*devices[32])(void);
} __interrupt_vector = {
    .stack = __stack,
    .system = {_start, halt, halt, [PENDSV - 1] = urgent_interrupt},
    .devices = {[UART_IRQ] = uart_interrupt, [TIMER_IRQ] = timer_interrupt},
};
/* NOLINTEND(bugprone-reserved-identifier) */
