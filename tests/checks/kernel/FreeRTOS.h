/* SPDX-License-Identifier: MIT */
/* This folder is not FreeRTOS. It declares just the names that the manual's lines for it use. */
#include <stdint.h>

typedef long BaseType_t;

enum { pdFALSE, pdTRUE, configTICK_RATE_HZ = 1000 };

BaseType_t xPortIsInsideInterrupt(void);
void portYIELD_FROM_ISR(BaseType_t switch_needed);
