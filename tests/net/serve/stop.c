/* SPDX-License-Identifier: MIT */
/* How a server stops. */
#include "panic.h"
#include "server.h"

static client_t slots[4];
static async_tcp_t silent, idle, busy, stuck;

static void connect_three(void) {
    dial(&silent);
    dial(&idle);
    converse(&idle, 'a');
    dial(&busy);
    converse(&busy, WORK);
}

/* The listener is closed by the time a handler hears of the stop. */
static void see_three_leave(void) {
    hear_end(&silent);
    assert_int_equal(run(async_tcp_connect(listener_address, NULL)), ASYNC_ECONNREFUSED);
    hear_end(&idle);
    assert_false(async_task_is_finished(&serve_task));
    say(&busy, 'a');
    hear(&busy, 'y');
    hear_end(&busy);
    hang_up(&silent);
    hang_up(&idle);
    hang_up(&busy);
}

TEST(a_silent_and_an_idle_client_leave_and_a_busy_one_finishes) {
    start(async_tcp_serve(&listener, client_t, slots, 4, .until = &stop.future,
                          .grace_ns = ASYNC_FOREVER, RECORDED));
    connect_three();
    begin_stop();
    see_three_leave();
    assert_int_equal(server_result(), 0);
    assert_int_equal(seen.count, 0);
}

TEST(the_grace_ends_for_the_rest) {
    only_on("sim", "it measures time on the virtual clock");
    start(async_tcp_serve(&listener, client_t, slots, 4, .until = &stop.future,
                          .grace_ns = ASYNC_SECONDS(2), RECORDED));
    connect_three();
    dial(&stuck);
    converse(&stuck, WORK);
    int64_t began_ns = now_ns();
    begin_stop();
    see_three_leave();
    assert_int_equal(server_result(), 0);
    assert_in_range(now_ns() - began_ns, ASYNC_SECONDS(2), ASYNC_MS(2010));
    hear_end(&stuck);
    hang_up(&stuck);
    assert_int_equal(seen.count, 1);
    assert_int_equal(seen.errors[0], ASYNC_ECANCELED);
}

TEST(errors_of_clients_go_to_the_hook_and_not_the_result) {
    start(async_tcp_serve(&listener, client_t, slots, 4, .until = &stop.future,
                          .grace_ns = ASYNC_MS(10), .linger_ns = -1, RECORDED));
    dial(&stuck);
    converse(&stuck, STICK);
    dial(&client);
    say(&client, FAIL);
    hear_end(&client);
    begin_stop();
    assert_int_equal(server_result(), 0);
    assert_int_equal(seen.count, 2);
    assert_int_equal(seen.errors[0], ASYNC_EINVAL);
    assert_int_equal(seen.errors[1], ASYNC_ECANCELED);
    assert_ptr_equal(seen.clients[1], &slots[0]);
    hang_up(&stuck);
}

TEST(one_client_is_cut_off_and_the_others_go_on) {
    start(async_tcp_serve(&listener, client_t, slots, 4, .until = &stop.future,
                          .grace_ns = ASYNC_FOREVER, RECORDED));
    dial(&stuck);
    converse(&stuck, STICK);
    dial(&idle);
    converse(&idle, 'a');
    async_serve_abort(&slots[0].conn);
    hear_end(&stuck);
    converse(&idle, 'b');
    hang_up(&stuck);
    hang_up(&idle);
    begin_stop();
    assert_int_equal(server_result(), 0);
    assert_int_equal(seen.count, 1);
    assert_int_equal(seen.errors[0], ASYNC_ECANCELED);
    assert_ptr_equal(seen.clients[0], &slots[0]);
}

TEST(only_a_handler_can_be_cut_off) {
    start(async_tcp_serve(&listener, client_t, slots, 1, .until = &stop.future, RECORDED));
    dial(&client);
    converse(&client, 'a');
    assert_panics("no handler", async_serve_abort(&client));
    converse(&client, 'b');
    hang_up(&client);
    begin_stop();
    assert_int_equal(server_result(), 0);
    async_serve_abort(&slots[0].conn); /* closed, so there is nothing to do */
}

TEST(a_client_that_leaves_is_no_error) {
    start(async_tcp_serve(&listener, client_t, slots, 1, RECORDED));
    dial(&client);
    converse(&client, 'a');
    assert_int_equal(run(async_shutdown(&client.stream)), 0);
    hear_end(&client);
    abort_server();
    assert_int_equal(seen.count, 0);
}

TEST(a_failure_of_until_is_the_result) {
    async_ready_t until = async_ready(ASYNC_EACCES);
    assert_int_equal(run(async_tcp_serve(&listener, client_t, slots, 4, .until = &until.future)),
                     ASYNC_EACCES);
}

TEST(a_listener_that_is_closed_stops_it_gracefully) {
    start(async_tcp_serve(&listener, client_t, slots, 4, .until = &stop.future,
                          .grace_ns = ASYNC_FOREVER));
    connect_three();
    assert_int_equal(run(async_close(&listener)), 0);
    see_three_leave();
    assert_int_equal(server_result(), ASYNC_ECLOSED);
    assert_int_equal(stop.error, ASYNC_ECANCELED);
}

TEST(nothing_stops_outside_a_handler) {
    async_stopping_t stopping = async_stopping();
    assert_false(async_context_is_stopping(hand));
    assert_pending(stopping, hand);
    assert_dropped(stopping, hand, ASYNC_ECANCELED);
}

TEST(it_needs_an_executor) {
    serve = async_tcp_serve(&listener, client_t, slots, 4);
    assert_int_equal(finish(serve), ASYNC_ENOEXECUTOR);
}

static int refuse_task(async_executor_t *executor, async_task_t *task, async_waker_t *after) {
    (void)executor, (void)task, (void)after;
    return ASYNC_ESHUTDOWN;
}

TEST(a_client_whose_task_is_refused_is_closed) {
    static const async_executor_ops_t ops = {.admit = refuse_task};
    async_executor_t closing = {.ops = &ops};
    seen = (errors_t){0};
    dial(&client);
    serve = async_tcp_serve(&listener, client_t, slots, 4, RECORDED);
    hand->executor = &closing;
    assert_int_equal(finish(serve), ASYNC_ESHUTDOWN);
    hand->executor = NULL;
    hear_end(&client);
    assert_int_equal(seen.count, 1);
    assert_int_equal(seen.errors[0], ASYNC_ECANCELED);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        NET_TEST(a_silent_and_an_idle_client_leave_and_a_busy_one_finishes),
        NET_TEST(the_grace_ends_for_the_rest),
        NET_TEST(errors_of_clients_go_to_the_hook_and_not_the_result),
        NET_TEST(a_client_that_leaves_is_no_error),
        NET_TEST(a_failure_of_until_is_the_result),
        NET_TEST(a_listener_that_is_closed_stops_it_gracefully),
        NET_TEST(nothing_stops_outside_a_handler),
        NET_TEST(it_needs_an_executor),
        NET_TEST(a_client_whose_task_is_refused_is_closed),
        NET_TEST(one_client_is_cut_off_and_the_others_go_on),
        NET_TEST(only_a_handler_can_be_cut_off),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
