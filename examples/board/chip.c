/* SPDX-License-Identifier: MIT */
#include "chip.h"

static uint8_t selected, samples;

void chip_select(uint8_t address) { selected = address; }

/* It warms from 18 to 25 degrees, again and again. */
uint8_t chip_fetch(void) {
    static const char serial[] = "TH-20417";
    if (selected == CHIP_CELSIUS) return (uint8_t)(18 + samples++ % 8);
    return selected < CHIP_SERIAL + CHIP_SERIAL_SIZE ? (uint8_t)serial[selected - CHIP_SERIAL] : 0;
}
