/* SPDX-License-Identifier: MIT */
/* The blocking pool's queue and threads.
 *
 * The lock guards the lists, `live_`, `running_` and `closed_`, each job's `queued_`, and each
 * thread's `job_` and `idle_`. `live_` counts the threads that have started or are being started.
 *
 * A thread finds the queue empty and joins `idle_` in one locked section, and a submit queues its
 * job and picks a thread in another. So either the thread sees the job, or the submit sees the
 * thread. An unpark that comes before the thread has parked is kept by the park.
 *
 * The submit unparks or starts its thread after the unlock, and is counted in `unparking_` until it
 * has. No submit is counted once `closed_` is set. So when closing has seen the count at 0, each
 * `started_` is final, and no submit will touch a thread's memory again.
 */
#include <libasync/internal/fork.h>
#include <libasync/internal/job.h>
#include <libasync/internal/list.h>
#include <libasync/internal/port.h>

static ASYNC__THREAD_LOCAL const async_blocking_pool_t *own_pool;

static async_blocking_thread_t *thread_of(async__link_t *link) {
    return ASYNC_CONTAINER_OF(link, async_blocking_thread_t, link_);
}

/* Under the lock. */
static async_blocking_job_t *pop_job(async_blocking_pool_t *pool) {
    async__link_t *link = async__list_pop(&pool->queue_);
    if (!link) return NULL;
    async_blocking_job_t *job = ASYNC_CONTAINER_OF(link, async_blocking_job_t, link_);
    ASYNC__ASSERT(job->queued_);
    job->queued_ = false;
    return job;
}

/* Under the lock. */
static void set_idle(async_blocking_thread_t *thread, bool idle) {
    if (thread->idle_ == idle) return;
    thread->idle_ = idle;
    if (idle)
        async__list_push(&thread->pool_->idle_, &thread->link_);
    else
        async__list_remove(&thread->pool_->idle_, &thread->link_);
}

/* Sleeps until there is a job, or returns NULL once the pool is closed. */
static async_blocking_job_t *begin_job(async_blocking_thread_t *self) {
    async_blocking_pool_t *pool = self->pool_;
    for (unsigned failures = 0;;) {
        async__lock(&pool->lock_);
        bool closed = pool->closed_;
        async_blocking_job_t *job = closed ? NULL : pop_job(pool);
        self->job_ = job;
        pool->running_ += job != NULL;
        ASYNC__ASSERT(pool->running_ <= pool->live_ && pool->live_ <= pool->count_);
        set_idle(self, !job);
        async__unlock(&pool->lock_);
        if (job || closed) return job;
        if (async_park_wait(&self->park_.park, ASYNC_FOREVER) != 0) async__backoff(failures++);
    }
}

/* This comes before `complete`, so that whoever hears of the end finds the thread idle. */
static void end_job(async_blocking_thread_t *self) {
    async_blocking_pool_t *pool = self->pool_;
    async__lock(&pool->lock_);
    ASYNC__ASSERT(self->job_ && !self->idle_ && pool->running_ > 0);
    self->job_ = NULL;
    bool drained = --pool->running_ == 0 && pool->closed_;
    set_idle(self, !pool->queue_.first);
    async__unlock(&pool->lock_);
    if (drained) async_park_unpark(&pool->park_.park);
}

static void forget_pool(void) { own_pool = NULL; }

static void thread_main(void *data) {
    async_blocking_thread_t *self = data;
    own_pool = self->pool_;
    async__thread_on_fork(forget_pool);
    for (async_blocking_job_t *job = begin_job(self); job; job = begin_job(self)) {
        int result = job->ops_->run(job);
        end_job(self);
        job->ops_->complete(job, result);
    }
}

/* Fails the queued jobs, for as long as no thread will take them. */
static void fail_stranded(async_blocking_pool_t *pool, int error) {
    for (;;) {
        async__lock(&pool->lock_);
        async_blocking_job_t *job = pool->closed_ || pool->live_ == 0 ? pop_job(pool) : NULL;
        int result = pool->closed_ ? ASYNC_ESHUTDOWN : error;
        async__unlock(&pool->lock_);
        if (!job) return;
        job->ops_->complete(job, result);
    }
}

static int start_thread(async_blocking_thread_t *thread) {
    ASYNC__ASSERT(!thread->started_);
    int error = async_host_park_init(&thread->park_);
    if (error) return error;
    error = async__thread_start(&thread->thread_, thread_main, thread);
    if (error) async_host_park_close(&thread->park_);
    thread->started_ = !error;
    return error;
}

/* If the system refuses the thread, the queue is left to the others, and a later job tries again.
 */
static void grow(async_blocking_pool_t *pool, async_blocking_thread_t *thread) {
    int error = start_thread(thread);
    if (!error) return;
    async__lock(&pool->lock_);
    async__list_push(&pool->unstarted_, &thread->link_);
    pool->live_--;
    async__unlock(&pool->lock_);
    fail_stranded(pool, error);
}

int async__job_submit(async_blocking_pool_t *pool, async_blocking_job_t *job,
                      const async__job_ops_t *ops) {
    if (!pool->threads_) return ASYNC_EINVAL;
    if (async__is_inherited(pool->generation_)) return ASYNC_ESHUTDOWN;
    async_blocking_thread_t *idle = NULL, *unstarted = NULL;
    async__lock(&pool->lock_);
    if (pool->closed_) {
        async__unlock(&pool->lock_);
        return ASYNC_ESHUTDOWN;
    }
    *job = (async_blocking_job_t){.ops_ = ops, .queued_ = true};
    async__list_push(&pool->queue_, &job->link_);
    if (pool->idle_.last) {
        idle = thread_of(pool->idle_.last);
        set_idle(idle, false);
    } else if (pool->unstarted_.first) {
        unstarted = thread_of(async__list_pop(&pool->unstarted_));
        pool->live_++;
    }
    if (idle || unstarted) async__fetch_add(&pool->unparking_, 1, RELAXED);
    async__unlock(&pool->lock_);

    if (idle) async_park_unpark(&idle->park_.park);
    if (unstarted) grow(pool, unstarted);
    if (idle || unstarted) async__fetch_sub(&pool->unparking_, 1, RELEASE);
    return 0;
}

bool async__job_cancel(async_blocking_pool_t *pool, async_blocking_job_t *job) {
    async__lock(&pool->lock_);
    bool queued = job->queued_;
    if (queued) async__list_remove(&pool->queue_, &job->link_);
    job->queued_ = false;
    async__store(&job->cancelled_, 1, RELEASE);
    async__unlock(&pool->lock_);
    return queued;
}

bool async_blocking_job_is_cancelled(const async_blocking_job_t *job) {
    return async__load(&job->cancelled_, ACQUIRE);
}

int async_blocking_pool_init(async_blocking_pool_t *pool, async_blocking_thread_t *threads,
                             size_t count) {
    if (!threads || count == 0) return ASYNC_EINVAL;
    *pool = (async_blocking_pool_t){
        .threads_ = threads, .count_ = count, .generation_ = async__generation};
    for (size_t i = 0; i < count; i++) {
        threads[i] = (async_blocking_thread_t){.pool_ = pool};
        async__list_push(&pool->unstarted_, &threads[i].link_);
    }
    return async_host_park_init(&pool->park_);
}

static void begin_closing(async_blocking_pool_t *pool) {
    async__lock(&pool->lock_);
    pool->closed_ = true;
    for (size_t i = 0; i < pool->count_; i++)
        if (pool->threads_[i].job_) async__store(&pool->threads_[i].job_->cancelled_, 1, RELEASE);
    async__unlock(&pool->lock_);
    fail_stranded(pool, ASYNC_ESHUTDOWN);

    for (unsigned attempt = 0; async__load(&pool->unparking_, ACQUIRE) > 0; attempt++)
        async__backoff(attempt);
    for (size_t i = 0; i < pool->count_; i++)
        if (pool->threads_[i].started_) async_park_unpark(&pool->threads_[i].park_.park);
}

static int await_running_jobs(async_blocking_pool_t *pool, int64_t timeout_ns) {
    int64_t start_ns = async_host_now();
    for (;;) {
        async__lock(&pool->lock_);
        bool drained = pool->running_ == 0;
        async__unlock(&pool->lock_);
        if (drained) return 0;
        int64_t spent_ns = timeout_ns == ASYNC_FOREVER ? 0 : async_host_now() - start_ns;
        if (spent_ns >= timeout_ns) return ASYNC_EBUSY;
        int error = async_park_wait(&pool->park_.park, timeout_ns - spent_ns);
        if (error) return error;
    }
}

int async_blocking_pool_close(async_blocking_pool_t *pool, int64_t timeout_ns) {
    if (async__is_inherited(pool->generation_)) return 0;
    if (async__current_get() || own_pool == pool) return ASYNC_EDEADLK;
    if (pool->stopped_ || !pool->threads_) return 0;
    begin_closing(pool);
    int error = await_running_jobs(pool, timeout_ns);
    if (error) return error;

    for (size_t i = 0; i < pool->count_; i++) {
        if (!pool->threads_[i].started_) continue;
        async__thread_join(&pool->threads_[i].thread_);
        async_host_park_close(&pool->threads_[i].park_);
    }
    async_host_park_close(&pool->park_);
    ASYNC__ASSERT(!pool->queue_.first && pool->running_ == 0);
    pool->stopped_ = true;
    return 0;
}
