/* SPDX-License-Identifier: MIT */
/* What the firmware needs from its hardware. */
#ifndef BOARD_H
#define BOARD_H

#include <libasync/time.h>

/* The clock and the sleep. */
extern const async_board_t board;

/* Starts the clock and the UART, and enables their interrupts. */
void board_start(void);

void board_set_led(bool lit);

/* Waits, without yielding, for the UART to take one byte. */
void board_write(char byte);

/* The firmware's. The UART's interrupt handler calls it with each byte. */
void board_on_receive(char byte);

#endif
