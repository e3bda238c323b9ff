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

enum { UART_IRQ = 2, UART_ON = 4, UART_ON_RX_READY = 1 << 2, BAUD_115200 = 0x01D7E000 };
enum { TIMER_IRQ = 8, TIMER_32_BITS = 3, TIMER_ON_ALARM = 1 << 16 };
enum { TIMER_HZ = 1000000, TIMER_HALVINGS_OF_16_MHZ = 4 };
enum { PIN_LED_COLUMN = 4, PIN_LED_ROW = 13, PIN_TX = 24, PIN_RX = 25 };

static uint32_t read_timer(void) {
    TIMER_CAPTURE = 1;
    return TIMER_CAPTURED;
}

static int64_t now(void) {
    static async_ticks_t ticks;
    return async_ticks_to_ns(async_ticks_widen(&ticks, read_timer, 32), TIMER_HZ);
}

/* Even ASYNC_FOREVER wakes twice in each wrap of 71 minutes, so that the clock sees them all. */
static void sleep_for(int64_t timeout_ns) {
    uint32_t wait = async_ticks_from_ns(timeout_ns, TIMER_HZ, UINT32_MAX / 2);
    uint32_t start = read_timer();
    TIMER_ALARM = start + wait;
    /* The alarm rings on a match only, and the timer may be past it already. */
    if (read_timer() - start < wait) __asm__ volatile("wfi" ::: "memory");
    (void)now();
}

const async_board_t board = {.now = now, .sleep = sleep_for};

static void timer_interrupt(void) { TIMER_ALARM_RANG = 0; }

static void uart_interrupt(void) {
    while (UART_RX_READY) {
        UART_RX_READY = 0;
        board_on_receive((char)UART_RX);
    }
}

void board_start(void) {
    GPIO_SET = 1 << PIN_TX;
    GPIO_MAKE_OUTPUT = 1 << PIN_LED_COLUMN | 1 << PIN_LED_ROW | 1 << PIN_TX;

    TIMER_WIDTH = TIMER_32_BITS;
    TIMER_PRESCALER = TIMER_HALVINGS_OF_16_MHZ;
    TIMER_INTERRUPTS = TIMER_ON_ALARM;
    TIMER_START = 1;

    UART_TX_PIN = PIN_TX;
    UART_RX_PIN = PIN_RX;
    UART_BAUD_RATE = BAUD_115200;
    UART_ENABLE = UART_ON;
    UART_INTERRUPTS = UART_ON_RX_READY;
    UART_START_TX = 1;
    UART_START_RX = 1;

    NVIC_ENABLE = 1 << UART_IRQ | 1 << TIMER_IRQ;
}

void board_set_led(bool lit) {
    if (lit)
        GPIO_SET = 1 << PIN_LED_ROW;
    else
        GPIO_CLEAR = 1 << PIN_LED_ROW;
}

void board_write(char byte) {
    UART_TX_READY = 0;
    UART_TX = (uint8_t)byte;
    while (!UART_TX_READY) continue;
}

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
    .system = {_start, halt, halt},
    .devices = {[UART_IRQ] = uart_interrupt, [TIMER_IRQ] = timer_interrupt},
};
/* NOLINTEND(bugprone-reserved-identifier) */
