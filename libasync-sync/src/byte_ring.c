/* SPDX-License-Identifier: MIT */
/* Byte rings. The lock guards everything.
 *
 * A ring has up to three users: a read; a write, flush or shutdown; and a close. A future is a user
 * from its first poll until it is Ready, and a close waits for the other two to leave.
 *
 * `refusal_` is 0, or the error of adding a byte: ASYNC_EPIPE or ASYNC_ECLOSED.
 */
#include <libasync/byte_ring.h>
#include <libasync/internal/wake.h>

/* The most bytes that one locked section copies, and that it copies one by one. */
enum { CHUNK = ASYNC__BOARD ? 8 : 4096, FEW = 4 };

static async_byte_ring_t *ring_of(async_stream_t *stream) {
    return ASYNC_CONTAINER_OF(stream, async_byte_ring_t, stream);
}

static size_t least(size_t a, size_t b) { return a < b ? a : b; }

/* The index that is `offset` bytes after the oldest. */
static ASYNC__INLINE_ON_BOARDS size_t index_at(const async_byte_ring_t *ring, size_t offset) {
    size_t index = ring->head_ + offset;
    return index < ring->size_ ? index : index - ring->size_;
}

static ASYNC__INLINE void discard(async_byte_ring_t *ring, size_t size) {
    ring->head_ = index_at(ring, size);
    ring->length_ -= size;
}

/* How much of `size` one section may copy from `index` on. */
static ASYNC__INLINE size_t chunk_at(const async_byte_ring_t *ring, size_t index, size_t size) {
    return least(least(size, ring->size_ - index), CHUNK);
}

static bool is_drained_and_unused(const async_byte_ring_t *ring) {
    return ring->length_ == 0 && !ring->reader_.future && !ring->writer_.future;
}

/* Unlocks, and wakes `user` if it is waiting. */
static ASYNC__INLINE void unlock_and_tell(async_byte_ring_t *ring, async__ring_user_t *user) {
    if (user && user->waker.target)
        async__unlock_and_wake(&ring->lock_, async__waker_mark(&user->waker));
    else
        async__unlock(&ring->lock_);
}

/* Who can go on, if anyone, now that bytes or a user have gone. */
static ASYNC__INLINE async__ring_user_t *next_user(async_byte_ring_t *ring) {
    if (ring->closer_.future) return is_drained_and_unused(ring) ? &ring->closer_ : NULL;
    return ring->writer_.future && ring->length_ <= ring->wake_at_ ? &ring->writer_ : NULL;
}

int async_byte_ring_put(async_byte_ring_t *ring, uint8_t byte) {
    async__lock(&ring->lock_);
    int error = ring->refusal_;
    size_t length = ring->length_;
    if (ASYNC__UNLIKELY(error || length == ring->size_)) {
        if (!error) ring->overruns_++;
        async__unlock(&ring->lock_);
        return error ? error : ASYNC_EFULL;
    }
    async_byte_ring_start_t *start = ring->start_;
    ring->length_ = length + 1;
    ring->storage_[index_at(ring, length)] = byte;
    async__unlock_and_wake(&ring->lock_, async__waker_mark_in_line(&ring->reader_.waker));
    if (start) start(ring);
    return 0;
}

int async_byte_ring_take(async_byte_ring_t *ring, uint8_t *byte) {
    async__lock(&ring->lock_);
    if (ring->length_ == 0) {
        int error = ring->refusal_ ? ASYNC_ECLOSED : ASYNC_EEMPTY;
        async__unlock(&ring->lock_);
        return error;
    }
    *byte = ring->storage_[ring->head_];
    discard(ring, 1);
    unlock_and_tell(ring, next_user(ring));
    return 0;
}

uint32_t async_byte_ring_overruns(async_byte_ring_t *ring) {
    async__lock(&ring->lock_);
    uint32_t overruns = ring->overruns_;
    async__unlock(&ring->lock_);
    return overruns;
}

/* Begins a poll: locks, and makes `future` the user. If another future is,
 * it ends this one and returns false, unlocked. `*spare` is for stay() or leave(). */
static ASYNC__INLINE bool enter(async_byte_ring_t *ring, async__ring_user_t *user,
                                async_future_t *future, async_waker_t *spare,
                                const async_context_t *cx) {
    *spare = async__clone_and_lock(&ring->lock_, cx->waker);
    if (ASYNC__UNLIKELY(user->future != future && user->future)) {
        async__unlock_and_drop(&ring->lock_, spare);
        future->error = ASYNC_EBUSY;
        return false;
    }
    user->future = future;
    return true;
}

/* Ends a poll that must wait. */
static ASYNC__INLINE async_poll_t stay(async_byte_ring_t *ring, async__ring_user_t *user,
                                       async_waker_t *spare) {
    async__waker_swap(&user->waker, spare);
    async__unlock_and_drop(&ring->lock_, spare);
    return ASYNC_PENDING;
}

/* Ends the user's future. The ring may be gone as soon as this has unlocked it. */
static ASYNC__INLINE async_poll_t leave(async_byte_ring_t *ring, async__ring_user_t *user,
                                        const async_waker_t *spare, int error) {
    async_waker_t stale = async__waker_take(&user->waker);
    user->future->error = error;
    user->future = NULL;
    unlock_and_tell(ring, next_user(ring));
    async_waker_drop(stale);
    async_waker_drop(*spare);
    return ASYNC_READY;
}

static async_poll_t drop_user(async_byte_ring_t *ring, async__ring_user_t *user) {
    async_waker_t none = async_waker_noop();
    async__lock(&ring->lock_);
    return leave(ring, user, &none, ASYNC_ECANCELED);
}

static ASYNC__NOINLINE_ON_BOARDS async_poll_t read_in_general(async_read_t *read,
                                                              async_context_t *cx) {
    async_byte_ring_t *ring = ring_of(read->stream);
    bool may_go_on = async_context_spend(cx);
    async_waker_t spare;
    if (!enter(ring, &ring->reader_, &read->future, &spare, cx)) return ASYNC_READY;
    if (!may_go_on || (ring->length_ == 0 && !ring->refusal_))
        return stay(ring, &ring->reader_, &spare);

    size_t done = 0;
    while (ring->length_ > 0) {
        size_t size = chunk_at(ring, ring->head_, least(read->size - done, ring->length_));
        __builtin_memcpy((uint8_t *)read->buffer + done, ring->storage_ + ring->head_, size);
        discard(ring, size);
        done += size;
        if (ring->length_ == 0 || done == read->size) break;
        async__unlock(&ring->lock_); /* lets interrupts in */
        async__lock(&ring->lock_);
    }
    read->out = done;
    bool closed = done == 0 && ring->refusal_ == ASYNC_ECLOSED;
    return leave(ring, &ring->reader_, &spare, closed ? ASYNC_ECLOSED : 0);
}

#if ASYNC__BOARD
/* Under the lock: whether `read` has nobody to tell when it ends, and no waker to give up. */
static ASYNC__INLINE_ON_BOARDS bool is_alone(const async_byte_ring_t *ring,
                                             const async_read_t *read) {
    return (ring->reader_.future == &read->future || !ring->reader_.future) &&
           !((uintptr_t)ring->reader_.waker.target | (uintptr_t)ring->writer_.future |
             (unsigned)ring->refusal_);
}

/* Under the lock: moves `size` bytes, which is at least one. */
static ASYNC__INLINE_ON_BOARDS void take_few(async_byte_ring_t *ring, uint8_t *to, size_t size) {
    size_t head = ring->head_;
    ring->length_ -= size;
    do {
        *to++ = ring->storage_[head];
        if (++head >= ring->size_) head -= ring->size_;
    } while (--size);
    ring->head_ = head;
}

/* A reader that keeps up with a handler finds a few bytes or none, and needs one short section. */
static async_poll_t ring_read(async_read_t *read, async_context_t *cx) {
    async_byte_ring_t *ring = ring_of(read->stream);
    uint32_t saved = async_critical_enter();
    if (is_alone(ring, read) && cx->budget > 0) {
        size_t size = ring->length_;
        if (size > read->size) size = read->size;
        if (size - 1 < FEW) {
            async__context_charge(cx);
            read->out = size;
            ring->reader_.future = NULL;
            take_few(ring, read->buffer, size);
            async_critical_exit(saved);
            return ASYNC_READY;
        }
        if (size == 0 && async__waker_is_plain(&cx->waker)) {
            async__context_charge(cx);
            ring->reader_.future = &read->future;
            ring->reader_.waker.target = cx->waker.target;
            ring->reader_.waker.tag = cx->waker.tag;
            async_critical_exit(saved);
            return ASYNC_PENDING;
        }
    }
    async_critical_exit(saved);
    return read_in_general(read, cx);
}
#else
#define ring_read read_in_general
#endif

static async_poll_t ring_drop_read(async_read_t *read, async_context_t *cx) {
    (void)cx;
    return drop_user(ring_of(read->stream), &ring_of(read->stream)->reader_);
}

static async_poll_t ring_write(async_write_t *write, async_context_t *cx) {
    async_byte_ring_t *ring = ring_of(write->stream);
    bool may_go_on = async_context_spend(cx);
    async_waker_t spare;
    if (!enter(ring, &ring->writer_, &write->future, &spare, cx)) return ASYNC_READY;
    ring->wake_at_ = ring->size_ / 2;
    if (!may_go_on || (ring->length_ == ring->size_ && !ring->refusal_))
        return stay(ring, &ring->writer_, &spare);

    size_t done = 0;
    while (done < write->first.size && ring->length_ < ring->size_ && !ring->refusal_) {
        size_t tail = index_at(ring, ring->length_);
        size_t room = ring->size_ - ring->length_;
        size_t size = chunk_at(ring, tail, least(write->first.size - done, room));
        __builtin_memcpy(ring->storage_ + tail, (const uint8_t *)write->first.data + done, size);
        ring->length_ += size;
        done += size;
        unlock_and_tell(ring, &ring->reader_);
        if (ring->start_) ring->start_(ring);
        async__lock(&ring->lock_);
    }
    write->out = done;
    return leave(ring, &ring->writer_, &spare, done > 0 ? 0 : ring->refusal_);
}

static async_poll_t ring_drop_write(async_write_t *write, async_context_t *cx) {
    (void)cx;
    return drop_user(ring_of(write->stream), &ring_of(write->stream)->writer_);
}

/* A flush, or with `then` as ASYNC_EPIPE a shutdown. */
static async_poll_t drain(async_byte_ring_t *ring, async_future_t *future, int then,
                          async_context_t *cx) {
    bool may_go_on = async_context_spend(cx);
    async_waker_t spare;
    if (!enter(ring, &ring->writer_, future, &spare, cx)) return ASYNC_READY;
    ring->wake_at_ = 0;
    bool closed = ring->refusal_ == ASYNC_ECLOSED;
    if (!may_go_on || (ring->length_ > 0 && !closed)) return stay(ring, &ring->writer_, &spare);
    if (then && !closed) {
        ring->refusal_ = then;
        unlock_and_tell(ring, &ring->reader_);
        async__lock(&ring->lock_);
    }
    return leave(ring, &ring->writer_, &spare, closed ? ASYNC_ECLOSED : 0);
}

static async_poll_t ring_flush(async_flush_t *flush, async_context_t *cx) {
    return drain(ring_of(flush->stream), &flush->future, 0, cx);
}

static async_poll_t ring_drop_flush(async_flush_t *flush, async_context_t *cx) {
    (void)cx;
    return drop_user(ring_of(flush->stream), &ring_of(flush->stream)->writer_);
}

static async_poll_t ring_shutdown(async_shutdown_t *shutdown, async_context_t *cx) {
    return drain(ring_of(shutdown->stream), &shutdown->future, ASYNC_EPIPE, cx);
}

static async_poll_t ring_drop_shutdown(async_shutdown_t *shutdown, async_context_t *cx) {
    (void)cx;
    return drop_user(ring_of(shutdown->stream), &ring_of(shutdown->stream)->writer_);
}

static async_poll_t ring_close(async_close_t *close, async_context_t *cx) {
    async_byte_ring_t *ring = ring_of(close->stream);
    async_waker_t spare;
    if (!enter(ring, &ring->closer_, &close->future, &spare, cx)) return ASYNC_READY;
    ring->refusal_ = ASYNC_ECLOSED;
    if (!ring->start_ || async_close_is_dropped(close)) ring->length_ = 0;
    async__ring_user_t *others[] = {&ring->reader_, &ring->writer_};
    for (size_t i = 0; i < 2; i++) {
        unlock_and_tell(ring, others[i]);
        async__lock(&ring->lock_);
    }
    if (!is_drained_and_unused(ring)) return stay(ring, &ring->closer_, &spare);
    return leave(ring, &ring->closer_, &spare, 0);
}

const async_stream_ops_t async__byte_ring_ops = {.read = ring_read,
                                                 .write = ring_write,
                                                 .shutdown = ring_shutdown,
                                                 .drop_read = ring_drop_read,
                                                 .drop_write = ring_drop_write,
                                                 .drop_shutdown = ring_drop_shutdown,
                                                 .flush = ring_flush,
                                                 .drop_flush = ring_drop_flush,
                                                 .close = ring_close};

int async_byte_ring_init(async_byte_ring_t *ring, void *storage, size_t size,
                         async_byte_ring_start_t *start) {
    bool valid = storage && size > 0;
    *ring = (async_byte_ring_t){.stream = {&async__byte_ring_ops},
                                .storage_ = storage,
                                .size_ = size,
                                .start_ = start,
                                .refusal_ = valid ? 0 : ASYNC_ECLOSED};
    return valid ? 0 : ASYNC_EINVAL;
}
