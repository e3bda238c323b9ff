/* SPDX-License-Identifier: MIT */
/* Between the firmware and its hardware. Each board has one file that does its part. */
#ifndef BOARD_H
#define BOARD_H

#include <libasync/sync.h>
#include <libasync/time.h>

/* The board's counter, alarm and sleep. */
extern const async_tick_source_t board_timer;

/* Starts the timer and the UART, and enables the interrupts. */
void board_start(void);

/* Gets the UART's handler to send what is in `uart_output`. */
void board_start_sending(async_byte_ring_t *ring);

/* Makes pending the interrupt that runs `urgent`, which is below those of the timer and UART. */
void board_pend_urgent(void);

void board_set_led(bool lit);
void board_set_pulse_pin(bool high);

/* The firmware's, for the board's handlers. */
extern async_tick_park_t ticks;
extern async_interrupt_executor_t urgent;
extern async_byte_ring_t uart_input, uart_output;

#endif
