/* SPDX-License-Identifier: MIT */
/* The reader, and the two futures that fill it. A fill keeps its state in a read-until.
 *
 * One read at a time owns the buffer, by holding `searched_` at IN_USE. Otherwise that says how
 * many buffered positions do not start with `searched_for_`, the last delimiter. So a read-until
 * that is dropped and made again does not search them again.
 */
#define ASYNC__READ_HOME ASYNC__HERE
#include <libasync/internal/port.h>
#include <libasync/read.h>

#define IN_USE UINTPTR_MAX

/* Returns what `searched_` was: IN_USE if another read has the buffer. */
static uintptr_t acquire(async_reader_t *reader) {
    uintptr_t searched = async__load(&reader->searched_, RELAXED);
    return searched != IN_USE && async__claim(&reader->searched_, searched, IN_USE) ? searched
                                                                                    : IN_USE;
}

static void release(async_reader_t *reader, uintptr_t searched) {
    async__store(&reader->searched_, searched, RELEASE);
}

static void consume_and_release(async_reader_t *reader, size_t size, uintptr_t searched) {
    reader->start_ += size;
    release(reader, searched > size ? searched - size : 0);
}

static async_slice_t buffered(const async_reader_t *reader) {
    return (async_slice_t){reader->buffer_ + reader->start_, reader->end_ - reader->start_};
}

static async_reader_t *reader_of(async_stream_t *stream) {
    return ASYNC_CONTAINER_OF(stream, async_reader_t, stream);
}

/* Makes `future` a new operation on the inner stream, whose later polls and drop go straight there.
 */
static async_poll_t forward(async_future_t *future, async_stream_t **stream, async_context_t *cx) {
    *stream = reader_of(*stream)->inner_;
    future->step = 0;
    return future->ops->poll(future, cx);
}

static async_poll_t reader_read(async_read_t *read, async_context_t *cx) {
    async_reader_t *reader = reader_of(read->stream);
    uintptr_t searched = acquire(reader);
    if (searched == IN_USE) return async_future_finish(&read->future, ASYNC_EBUSY);
    async_slice_t bytes = buffered(reader);
    if (bytes.size == 0 || !async_context_spend(cx)) {
        release(reader, searched);
        return bytes.size == 0 ? forward(&read->future, &read->stream, cx) : ASYNC_PENDING;
    }
    read->out = bytes.size < read->size ? bytes.size : read->size;
    __builtin_memmove(read->buffer, bytes.data, read->out);
    consume_and_release(reader, read->out, searched);
    return ASYNC_READY;
}

static async_poll_t reader_write(async_write_t *write, async_context_t *cx) {
    return forward(&write->future, &write->stream, cx);
}

static async_poll_t reader_flush(async_flush_t *flush, async_context_t *cx) {
    return forward(&flush->future, &flush->stream, cx);
}

static async_poll_t reader_shutdown(async_shutdown_t *shutdown, async_context_t *cx) {
    return forward(&shutdown->future, &shutdown->stream, cx);
}

static async_poll_t reader_close(async_close_t *close, async_context_t *cx) {
    return async_close_inner(close, reader_of(close->stream)->inner_, cx);
}

static async_poll_t reader_hangup(async_hangup_t *hangup, async_context_t *cx) {
    return forward(&hangup->future, &hangup->stream, cx);
}

static void require_idle(const async_reader_t *reader) {
    if (async__load(&reader->searched_, ACQUIRE) == IN_USE)
        ASYNC_PANIC("this reader is being read: await or drop that future first");
}

async_slice_t async_reader_buffered(const async_reader_t *reader) {
    require_idle(reader);
    return buffered(reader);
}

void async_reader_consume(async_reader_t *reader, size_t size) {
    require_idle(reader);
    if (size > buffered(reader).size)
        ASYNC_PANIC("consumed more than is buffered: await async_reader_fill first");
    consume_and_release(reader, size, async__load(&reader->searched_, RELAXED));
}

async_reader_t async_reader(async_stream_t *inner, void *buffer, size_t size) {
    static const async_stream_more_ops_t more = {.hangup = reader_hangup};
    static const async_stream_ops_t ops = {.read = reader_read,
                                           .write = reader_write,
                                           .flush = reader_flush,
                                           .shutdown = reader_shutdown,
                                           .close = reader_close,
                                           .more = &more};
    return (async_reader_t){
        .stream = {&ops}, .inner_ = inner, .buffer_ = buffer, .capacity_ = size};
}

/* A board has no strlen(), and the volatile keeps the compiler from making this a call of it. */
static size_t length_of(const volatile char *text) {
    size_t length = 0;
    while (text[length]) length++;
    return length;
}

/* A read-until's `step`. */
enum { UNTIL_NEW, UNTIL_OWNS_BUFFER };

/* A delimiter as a word, or 0 if it is longer than one. */
static uintptr_t key_of(const char *delimiter) {
    uintptr_t key = 0;
    for (size_t i = 0; delimiter[i]; i++) {
        if (i == sizeof key) return 0;
        key = key << 8 | (unsigned char)delimiter[i];
    }
    return key;
}

static bool until_take_buffer(async_read_until_t *self) {
    uintptr_t searched = acquire(self->reader_);
    if (searched == IN_USE) return false;
    uintptr_t key = self->delimiter_ ? key_of(self->delimiter_) : self->reader_->searched_for_;
    self->future.step = UNTIL_OWNS_BUFFER;
    self->searched_ = key && key == self->reader_->searched_for_ ? searched : 0;
    self->reader_->searched_for_ = key;
    return true;
}

static ASYNC__INLINE bool until_acquire(async_read_until_t *self) {
    return self->future.step == UNTIL_OWNS_BUFFER || until_take_buffer(self);
}

/* Consumes a message if the buffer holds one. No position is tried twice. */
static bool until_find(async_read_until_t *self) {
    async_slice_t bytes = buffered(self->reader_);
    size_t length = length_of(self->delimiter_);
    for (; self->searched_ + length <= bytes.size; self->searched_++) {
        const char *at = (const char *)bytes.data + self->searched_;
        if (*at != *self->delimiter_ || __builtin_memcmp(at, self->delimiter_, length) != 0)
            continue;
        self->out = (async_slice_t){bytes.data, self->searched_ + length};
        self->reader_->start_ += self->out.size;
        release(self->reader_, 0);
        return true;
    }
    return false;
}

static async_poll_t until_end(async_read_until_t *self, int error) {
    if (until_acquire(self)) {
        self->out = buffered(self->reader_);
        release(self->reader_, self->searched_);
    }
    return async_future_finish(&self->future, error);
}

static ASYNC__INLINE void until_start_read(async_read_until_t *self) {
    async_reader_t *reader = self->reader_;
    if (reader->start_ > 0) {
        reader->end_ -= reader->start_;
        if (reader->end_ > 0)
            __builtin_memmove(reader->buffer_, reader->buffer_ + reader->start_, reader->end_);
        reader->start_ = 0;
    }
    self->read_ = async_read(reader->inner_, reader->buffer_ + reader->end_,
                             reader->capacity_ - reader->end_);
}

static bool until_is_reading(const async_read_until_t *self) {
    return self->read_.future.ops && !async_future_is_done(&self->read_.future);
}

static bool is_full(const async_reader_t *reader) {
    return reader->end_ - reader->start_ == reader->capacity_;
}

/* Adds what the finished read brought to the buffer. Returns 0, or why it brought nothing. */
static ASYNC__INLINE int until_end_read(async_read_until_t *self) {
    if (self->read_.error) return self->read_.error;
    self->reader_->end_ += self->read_.out;
    return self->read_.out == 0 ? ASYNC_EEOF : 0;
}

static async_poll_t until_poll(async_read_until_t *self, async_context_t *cx) {
    if (!*self->delimiter_) return until_end(self, ASYNC_EINVAL);
    if (!until_is_reading(self) && !async_context_spend(cx)) return ASYNC_PENDING;
    if (!until_acquire(self)) return async_future_finish(&self->future, ASYNC_EBUSY);
    for (;;) {
        if (!until_is_reading(self)) {
            if (until_find(self)) return ASYNC_READY;
            if (is_full(self->reader_)) return until_end(self, ASYNC_EMSGSIZE);
            until_start_read(self);
        }
        if (async_future_poll(&self->read_.future, cx) == ASYNC_PENDING) return ASYNC_PENDING;
        int error = until_end_read(self);
        if (error) return until_end(self, error);
    }
}

static async_poll_t until_drop(async_read_until_t *self, async_context_t *cx) {
    if (!until_is_reading(self)) return until_end(self, ASYNC_ECANCELED);
    if (async_future_drop(&self->read_.future, cx) == ASYNC_PENDING) return ASYNC_PENDING;
    if (!self->read_.error) self->reader_->end_ += self->read_.out;
    return until_end(self, self->read_.error ? self->read_.error : ASYNC_ECANCELED);
}

ASYNC__EXPORTED_LEAF(async_read_until_t, until_poll, until_drop);

static async_poll_t fill_end(async_reader_fill_t *self) {
    self->out = self->until_.out;
    return async_future_finish(&self->future, self->until_.error);
}

static async_poll_t fill_release(async_reader_fill_t *self, int error) {
    self->out = buffered(self->until_.reader_);
    release(self->until_.reader_, self->until_.searched_);
    return async_future_finish(&self->future, error);
}

/* It makes one read, so it is reading for as long as it owns the buffer. */
static async_poll_t fill_poll(async_reader_fill_t *self, async_context_t *cx) {
    async_read_until_t *until = &self->until_;
    if (until->future.step == UNTIL_NEW) {
        if (!async_context_spend(cx)) return ASYNC_PENDING;
        until->searched_ = acquire(until->reader_);
        if (until->searched_ == IN_USE) return async_future_finish(&self->future, ASYNC_EBUSY);
        until->future.step = UNTIL_OWNS_BUFFER;
        if (is_full(until->reader_)) return fill_release(self, ASYNC_EMSGSIZE);
        until_start_read(until);
    }
    if (until->read_.future.ops->poll(&until->read_.future, cx) == ASYNC_PENDING)
        return ASYNC_PENDING;
    async__future_end(&until->read_.future, 0);
    return fill_release(self, until_end_read(until));
}

static async_poll_t fill_drop(async_reader_fill_t *self, async_context_t *cx) {
    return until_drop(&self->until_, cx) == ASYNC_READY ? fill_end(self) : ASYNC_PENDING;
}

ASYNC__EXPORTED_LEAF(async_reader_fill_t, fill_poll, fill_drop);
