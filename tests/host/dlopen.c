/* SPDX-License-Identifier: MIT */
/* Loads each library that it is given, as a plug-in's host or a language binding does. */
#include <dlfcn.h>
#include <stdio.h>

int main(int argc, char **argv) {
    for (int i = 1; i < argc; i++) {
        if (dlopen(argv[i], RTLD_NOW)) continue;
        (void)fprintf(stderr, "%s\n", dlerror());
        return 1;
    }
    return argc < 2;
}
