/* SPDX-License-Identifier: MIT */
/* A libFuzzer target: async_address_parse() accepts exactly what a regular expression and
 * inet_pton() accept, with the same meaning, and reads back what async_address_format() writes. */
#include <arpa/inet.h>
#include <libasync/address.h>
#include <net/if.h>
#include <regex.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

#define CHECK(condition) ((condition) ? (void)0 : fail(#condition))

static _Noreturn void fail(const char *condition) {
    (void)fprintf(stderr, "failed: %s\n", condition);
    abort();
}

enum { HOST4 = 2, HOST6, SCOPE = 5, PORT, GROUPS };

static regex_t grammar;

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerInitialize(int *argc, char ***argv) {
    (void)argc;
    (void)argv;
    CHECK(!regcomp(
        &grammar,
        "^[[:space:]]*(([0-9.]+)|\\[([0-9a-fA-F:.]+)(%([^][:space:]]+))?]):([0-9]+)[[:space:]]*$",
        REG_EXTENDED));
    return 0;
}

/* The second opinion. It overwrites `text`. */
static int reference_parse(async_address_t *address, char *text) {
    regmatch_t at[GROUPS];
    if (regexec(&grammar, text, GROUPS, at, 0)) return ASYNC_EINVAL;
    bool v6 = at[HOST6].rm_so >= 0;
    unsigned long long port = strtoull(text + at[PORT].rm_so, NULL, 10);
    const char *zone = at[SCOPE].rm_so < 0 ? "0" : text + at[SCOPE].rm_so;
    if (at[SCOPE].rm_so >= 0) text[at[SCOPE].rm_eo] = '\0';
    bool named = zone[strspn(zone, "0123456789")] != '\0';
    unsigned long long scope = named ? if_nametoindex(zone) : strtoull(zone, NULL, 10);
    *address = (async_address_t){
        .scope = (uint32_t)scope, .port = (uint16_t)port, .family = v6 ? ASYNC_IPV6 : ASYNC_IPV4};
    regmatch_t host = at[v6 ? HOST6 : HOST4];
    text[host.rm_eo] = '\0';
    if (port > UINT16_MAX || scope > UINT32_MAX ||
        inet_pton(v6 ? AF_INET6 : AF_INET, text + host.rm_so, address->bytes) != 1)
        return ASYNC_EINVAL;
    return named && scope == 0 ? ASYNC_ENOTFOUND : 0;
}

static void check_round_trip(async_address_t address) {
    async_address_t again;
    CHECK(async_address_parse(&again, async_address_format(address).text) == 0);
    CHECK(async_address_equal(address, again));
}

static void check_text(char *text) {
    async_address_t before, parsed, expected;
    memset(&before, 0xA5, sizeof before);
    parsed = before;
    int error = async_address_parse(&parsed, text);
    CHECK(error == reference_parse(&expected, text));
    bool valid = error == 0;
    CHECK(memcmp(&parsed, valid ? &expected : &before, sizeof parsed) == 0);
    if (valid) check_round_trip(parsed);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *text = strndup(size ? (const char *)data : "", size);
    CHECK(text);
    check_text(text);
    free(text);

    /* The same bytes as an address reach values whose text the fuzzer would seldom find. */
    async_address_t address;
    if (size >= sizeof address) {
        memcpy(&address, data, sizeof address);
        address.family = address.family & 1 ? ASYNC_IPV4 : ASYNC_IPV6;
        check_round_trip(address);
    }
    return 0;
}
