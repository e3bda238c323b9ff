/* SPDX-License-Identifier: MIT */
/** @file
 * Cancel tokens: asking a tree of operations to stop, from anywhere.
 *
 *     async_token_init(&self->token, self->server_token);
 *     self->request = handle_request(self->connection);
 *     AWAIT_TRY(self->guarded, async_with_token(&self->token, &self->request.future));
 *     ASYNC_FINALLY { async_token_close(&self->token); }
 *
 * Every call may be made from any thread or interrupt handler, at the same time as any other on the
 * same tree, except that nothing may use a token during its own async_token_init().
 */
#ifndef LIBASYNC_CANCEL_H
#define LIBASYNC_CANCEL_H

#include <libasync/adapters.h>
#include <libasync/wait.h>

ASYNC__BEGIN_DECLS

/**
 * A root when zeroed. It stays put from its first use. It is free again once the futures on it are
 * Ready and it is closed, even if the cancel that woke them has not returned. A root that never had
 * a child needs no close.
 */
typedef struct async_token_t {
    async__lock_t lock_;
    ASYNC__ATOMIC(uint32_t) cancelled_;
    struct async_token_t *parent_;
    async__link_t sibling_;
    async__list_t children_, waiters_;
    ASYNC__SPARE(2)
} async_token_t;

/**
 * Makes `token`, whose memory is free, a child of `parent`, or a root if that is NULL. The child of
 * a cancelled token starts cancelled. A token that is given as its own parent panics.
 */
ASYNC__API void async_token_init(async_token_t *token, async_token_t *parent);

/**
 * Takes `token` out of its tree. Its children move to its parent, or become roots. It cancels
 * nothing, and leaves a childless root, so it is harmless on a zeroed or closed token.
 */
ASYNC__API void async_token_close(async_token_t *token);

/**
 * Cancels `token` for good. Returns whether this call did so; either way, every descendant is
 * cancelled by then. It takes constant stack, and time in proportion to the tokens and waiters that
 * it reaches, for which a board's interrupts stay masked.
 */
ASYNC__API bool async_token_cancel(async_token_t *token);

/** Whether `token` is cancelled, and so its descendants too. One load if not. False for NULL. */
ASYNC__API bool async_token_is_cancelled(async_token_t *token);

/** See async_token_wait(). */
typedef struct async_token_wait_t {
    ASYNC_FUTURE_VOID;
    async_token_t *token_;
    async_waiter_t waiter_;
    async_waker_t registered_;
} async_token_wait_t;

/** Ready, with no error, once `token` is cancelled; never for NULL. Dropped: nothing is lost. */
ASYNC__API ASYNC__MUST_USE async_token_wait_t async_token_wait(async_token_t *token);

/** See async_with_token(). */
typedef struct async_with_token_t {
    ASYNC_FUTURE_VOID;
    async_bind_t child_;
    async_token_wait_t wait_;
} async_with_token_t;

/**
 * Runs `child`, which it borrows, and drops it if `token` is cancelled. The token is checked before
 * each poll of the child, so cancellation wins a tie. `error` is the child's: ASYNC_ECANCELED, or
 * its own result if it finished first or the drop came too late. A NULL token is never cancelled.
 *
 * Dropped: drops the child, and reports a late success too.
 */
ASYNC__API ASYNC__MUST_USE async_with_token_t async_with_token(async_token_t *token,
                                                               async_future_t *child);

/** The token of the nearest async_with_token() up the await chain, or NULL. Call it in a poll. */
ASYNC__API async_token_t *async_context_token(const async_context_t *cx);

ASYNC__END_DECLS

#endif
