/* SPDX-License-Identifier: MIT */
/* See FreeRTOS.h. */
struct semaphore;

struct semaphore *xSemaphoreCreateBinary(void);
BaseType_t xSemaphoreTake(struct semaphore *semaphore, uint32_t ticks);
BaseType_t xSemaphoreGiveFromISR(struct semaphore *semaphore, BaseType_t *woken);
