/* SPDX-License-Identifier: MIT */
/* The key-value example's store, without a server. */
#include "store.h"
#include "test.h"
#include <stdio.h>
#include <string.h>

static store_t store;
static store_client_t client;
static store_request_t request;

static void expect(const char *line, const char *reply) {
    assert_true(store_parse(&request, line, strlen(line)));
    assert_int_equal(store_execute(&store, &client, &request), STORE_DONE);
    assert_int_equal(client.reply.size, strlen(reply));
    assert_memory_equal(client.reply.data, reply, client.reply.size);
    store_discard(&client.reply, client.reply.size);
}

static void clear(void) {
    store_leave(&store, &client);
    store_free(&store);
}

TEST(a_request_is_whole_only_at_its_last_byte) {
    static const char *const forms[] = {"*3\r\n$3\r\nSET\r\n$0\r\n\r\n$3\r\na b\r\n",
                                        " SET\t'' \"a b\" \r\n"};
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        size_t size = strlen(forms[i]);
        for (size_t cut = 0; cut < size; cut++) assert_false(store_parse(&request, forms[i], cut));
        assert_true(store_parse(&request, forms[i], size));
        assert_null(request.error);
        assert_int_equal(request.size, size);
        assert_int_equal(request.count, 3);
        assert_int_equal(request.words[1].size, 0);
        assert_int_equal(request.words[2].size, 3);
        assert_memory_equal(request.words[2].data, "a b", 3);
    }
}

TEST(the_table_grows) {
    char line[32];
    for (int round = 1; round <= 2; round++)
        for (int i = 0; i < 5000; i++) {
            (void)snprintf(line, sizeof line, "INCR key%d\n", i);
            expect(line, round == 1 ? ":1\r\n" : ":2\r\n");
        }
    assert_int_equal(store.keys.count, 5000);
    assert_true(store.keys.bucket_count >= 5000);
    clear();
}

TEST(expired_keys_that_nobody_reads_do_not_pile_up) {
    char line[48];
    for (int i = 0; i < 5000; i++) {
        (void)snprintf(line, sizeof line, "SET key%d v PXAT 1\n", i);
        expect(line, "+OK\r\n");
    }
    assert_in_range(store.keys.count, 1, 100);
    clear();
}

TEST(a_log_may_be_cut_at_any_byte) {
    store_buffer_t log;
    size_t used, ends[3];
    store.logging = true;
    for (size_t i = 0; i < 3; i++) {
        expect("RPUSH list *1\n", (const char *[]){":1\r\n", ":2\r\n", ":3\r\n"}[i]);
        ends[i] = store.log.size;
    }
    log = store.log;
    for (size_t cut = 0, whole = 0; cut <= log.size; cut++) {
        store_t copy = {0};
        whole += cut == ends[whole];
        assert_true(store_replay(&copy, log.data, cut, &used));
        assert_int_equal(used, whole ? ends[whole - 1] : 0);
        assert_int_equal(copy.keys.count, whole > 0);
        store_free(&copy);
    }
    clear();
}

TEST(a_write_before_an_expiry_does_not_revive_the_key) {
    static const char log[] = "*5\r\n$3\r\nSET\r\n$1\r\nk\r\n$1\r\n5\r\n$4\r\nPXAT\r\n$1\r\n9\r\n"
                              "*2\r\n$4\r\nINCR\r\n$1\r\nk\r\n";
    size_t used;
    assert_true(store_replay(&store, log, sizeof log - 1, &used));
    assert_int_equal(used, sizeof log - 1);
    expect("GET k\n", "$-1\r\n");
    clear();
}

TEST(a_config_is_two_numbers_however_it_was_saved) {
    static const char *const good[] = {"100 1", "100\r\n1\r\n", "\xEF\xBB\xBF 100\t1 \n\n",
                                       "# limit\n100 # bytes\n1# synced"};
    static const char *const bad[] = {"", "5", "5 2", "-5 0", "5k 0", "5 0 0", "99999999999 0"};
    store_config_t config;
    for (size_t i = 0; i < COUNT_OF(good); i++) {
        config = (store_config_t){0};
        assert_null(store_parse_config(&config, good[i], strlen(good[i])));
        assert_true(config.output_limit == 100 && config.synced);
    }
    for (size_t i = 0; i < COUNT_OF(bad); i++) {
        assert_non_null(store_parse_config(&config, bad[i], strlen(bad[i])));
        assert_true(config.output_limit == 100 && config.synced);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_request_is_whole_only_at_its_last_byte),
        cmocka_unit_test(the_table_grows),
        cmocka_unit_test(expired_keys_that_nobody_reads_do_not_pile_up),
        cmocka_unit_test(a_log_may_be_cut_at_any_byte),
        cmocka_unit_test(a_write_before_an_expiry_does_not_revive_the_key),
        cmocka_unit_test(a_config_is_two_numbers_however_it_was_saved),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
