/* SPDX-License-Identifier: MIT */
/* See FreeRTOS.h. */
uint32_t xTaskGetTickCountFromISR(void);
void taskYIELD(void);
uint32_t taskENTER_CRITICAL_FROM_ISR(void);
void taskEXIT_CRITICAL_FROM_ISR(uint32_t saved);
