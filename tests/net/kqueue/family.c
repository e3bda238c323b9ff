/* SPDX-License-Identifier: MIT */
/* Has the double play a family of systems for a test that knows nothing of it. */
#include "system.h"
#include <sys/event.h>

__attribute__((constructor)) static void choose_system(void) {
#ifdef DOUBLE_AS_MACOS
    double_system = DOUBLE_MACOS;
#else
    double_system = DOUBLE_NETBSD;
#endif
}
