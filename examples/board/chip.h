/* SPDX-License-Identifier: MIT */
/* A temperature chip. QEMU's boards have none, so chip.c plays one: put your I2C or SPI here. */
#ifndef CHIP_H
#define CHIP_H

#include <stdint.h>

enum { CHIP_CELSIUS = 0, CHIP_SERIAL = 1, CHIP_SERIAL_SIZE = 8, CHIP_ANSWER_MS = 10 };

/* Selects a register, whose value can be fetched CHIP_ANSWER_MS later. */
void chip_select(uint8_t address);
uint8_t chip_fetch(void);

#endif
