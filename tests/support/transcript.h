/* SPDX-License-Identifier: MIT */
/* A writer that keeps its lines. */
#ifndef TESTS_TRANSCRIPT_H
#define TESTS_TRANSCRIPT_H

#include "panic.h"

static struct {
    char text[MANY(1 << 17, 600)];
    size_t length;
} transcript;

static inline void transcript_add(void *data, const char *line) {
    (void)data;
    for (; *line && transcript.length + 2 < sizeof transcript.text; line++)
        transcript.text[transcript.length++] = *line;
    if (transcript.length + 1 < sizeof transcript.text) transcript.text[transcript.length++] = '\n';
    transcript.text[transcript.length] = '\0';
}

/* Empties the transcript, and returns its writer. */
static inline const async_writer_t *transcribe(void) {
    static const async_writer_t writer = {transcript_add, NULL};
    transcript.text[transcript.length = 0] = '\0';
    return &writer;
}

#define assert_written(words)                                                                    \
    do {                                                                                         \
        if (!text_contains(transcript.text, words)) assert_string_equal(transcript.text, words); \
    } while (0)

#endif
