/* SPDX-License-Identifier: MIT */
/* A task inside GLib's main loop. It supplies no timer, so the helper thread serves the sleeps.
 * A GLib callback unregisters while the task sleeps, and the loop runs on through its slow drop. */
#include <glib.h>
#include <libasync/host.h>
#include <stdlib.h>

/* The glue: an idle callback for each dispatch. g_idle_add() may be called from any thread. */
typedef struct {
    async_foreign_t foreign;
    GMainLoop *loop;
} bridge_t;

static gboolean on_idle(gpointer foreign) {
    async_foreign_dispatch(foreign);
    return G_SOURCE_REMOVE;
}

static void schedule(void *data) {
    bridge_t *bridge = data;
    g_idle_add(on_idle, &bridge->foreign);
}

static void released(void *data) {
    bridge_t *bridge = data;
    g_main_loop_quit(bridge->loop);
}

static const async_foreign_ops_t bridge_ops = {.schedule = schedule, .released = released};

/* The program. This stands for the user closing the window. */
static gboolean on_close(gpointer foreign) {
    async_foreign_unregister(foreign);
    return G_SOURCE_REMOVE;
}

typedef struct {
    ASYNC_CORO_VOID;
    async_foreign_t *foreign;
    async_any_t op;
    int edits;
    bool saved;
} editor_t;

ASYNC_FN(editor_t) {
    ASYNC_BEGIN;
    while (self->edits < 3) {
        AWAIT_TRY(self->op, async_sleep(ASYNC_MS(10)));
        g_print("edit %d\n", ++self->edits);
    }
    g_timeout_add(10, on_close, self->foreign);
    AWAIT_TRY(self->op, async_sleep(ASYNC_MS(3600000)));
    ASYNC_FINALLY {
        AWAIT(self->op, async_sleep(ASYNC_MS(10)));
        self->saved = self->op.error == 0 && g_main_context_is_owner(NULL);
    }
    ASYNC_END;
}

static void check(bool ok, const char *what) {
    if (ok) return;
    g_printerr("failed: %s\n", what);
    exit(EXIT_FAILURE);
}

int main(void) {
    static bridge_t bridge;
    bridge.loop = g_main_loop_new(NULL, FALSE);
    check(async_foreign_register(&bridge.foreign, &bridge_ops, &bridge) == 0, "registering");

    editor_t editor = ASYNC_NEW(editor_t, .foreign = &bridge.foreign);
    async_task_t task = {0};
    check(async_spawn(&bridge.foreign.executor, &task, &editor.future) == 0, "spawning");
    g_main_loop_run(bridge.loop);
    g_main_loop_unref(bridge.loop);

    check(async_task_take(&task) == ASYNC_ECANCELED && editor.edits == 3, "cancelled while idle");
    check(editor.saved, "the drop ends on the loop's thread");
    check(!g_main_context_pending(NULL), "nothing is left in the loop");
    g_print("cancelled, and saved on the way out\n");
    return EXIT_SUCCESS;
}
