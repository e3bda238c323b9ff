/* SPDX-License-Identifier: MIT */
#include "options.h"
#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifndef _WIN32
#include <sys/resource.h>
#endif

enum { EXIT_USAGE = 2, MAX_THREADS = 64, MAX_SOCKETS = 20016, MAX_SECONDS = 1000000000 };

/* Prints one line, whatever the user's text holds, and exits. */
__attribute__((format(printf, 3, 0))) static _Noreturn void
quit(const char *program, int status, const char *format, va_list arguments) {
    char line[512];
    (void)vsnprintf(line, sizeof line, format, arguments);
    for (char *c = line; *c; c++)
        if (iscntrl((unsigned char)*c)) *c = '?';
    (void)fprintf(stderr, "%s: %s\n", program, line);
    exit(status);
}

void options_quit(const char *program, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    quit(program, EXIT_FAILURE, format, arguments);
}

__attribute__((format(printf, 2, 3))) static _Noreturn void refuse(const options_t *options,
                                                                   const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    quit(options->program, EXIT_USAGE, format, arguments);
}

static uint64_t number(const options_t *options, const char *flag, uint64_t least, uint64_t most) {
    char *end;
    errno = 0;
    uint64_t value = strtoull(optarg, &end, 10);
    if (errno || end == optarg || end[strspn(end, " \t\r\n")] || strchr(optarg, '-') ||
        value < least || value > most)
        refuse(options, "%s takes a number from %" PRIu64 " to %" PRIu64 ", not '%s'", flag, least,
               most, optarg);
    return value;
}

static int64_t duration_ns(const options_t *options, const char *flag) {
    char *end;
    double value = strtod(optarg, &end);
    if (end[strspn(end, " \t\r\n")] || !(value >= 1e-9 && value <= (double)MAX_SECONDS))
        refuse(options, "%s takes seconds above 0 and up to %d, such as 2.5, not '%s'", flag,
               MAX_SECONDS, optarg);
    return (int64_t)(value * 1e9);
}

static const char *path(const options_t *options, const char *flag) {
    if (!*optarg) refuse(options, "%s takes a path, which cannot be empty", flag);
    return optarg;
}

static void destination(options_t *options, const char *what, const char *text) {
    char host[ASYNC_HOST_NAME_SIZE];
    uint16_t port = 0;
    options->to = text;
    if (async_address_split(text, host, sizeof host, &port) || port == 0)
        refuse(options, "%s HOST:PORT or [IPV6]:PORT, not '%s'", what, text);
}

static const struct {
    struct option option;
    const char *usage;
} flags[] = {
    {{"serve", no_argument, NULL, 's'}, "[--serve]"},
    {{"root", required_argument, NULL, 'D'}, "--root DIR"},
    {{"cert", required_argument, NULL, 'E'}, "[--cert PEM]"},
    {{"key", required_argument, NULL, 'K'}, "[--key PEM]"},
    {{"port", required_argument, NULL, 'p'}, "[--port N]"},
    {{"to", required_argument, NULL, 'T'}, "--to HOST:PORT"},
    {{"ca", required_argument, NULL, 'a'}, "[--ca PEM]"},
    {{"jobs", required_argument, NULL, 'j'}, "[--jobs N]"},
    {{"timeout", required_argument, NULL, 'o'}, "[--timeout SECONDS]"},
    {{"logs", required_argument, NULL, 'L'}, "[--logs DIR]"},
    {{"backend", required_argument, NULL, 'b'}, "[--backend NAME]"},
    {{"config", required_argument, NULL, 'c'}, "[--config FILE]"},
    {{"log", required_argument, NULL, 'l'}, "[--log FILE]"},
    {{"threads", required_argument, NULL, 't'}, "[--threads N]"},
    {{"seed", required_argument, NULL, 'S'}, "[--seed N]"},
    {{"seeds", required_argument, NULL, 'n'}, "[--seeds COUNT]"},
    {{"trace", no_argument, NULL, 'r'}, "[--trace]"},
};

enum { FLAG_COUNT = sizeof flags / sizeof *flags };

static _Noreturn void help(const char *program, const char *accepted) {
    printf("usage: %s", program);
    for (size_t i = 0; i < FLAG_COUNT; i++)
        if (strchr(accepted, flags[i].option.val)) printf(" %s", flags[i].usage);
    puts(strchr(accepted, 'A') ? " HOST:PORT" : "");
    exit(EXIT_SUCCESS);
}

options_t options_parse(const char *program, const char *accepted, uint16_t default_port, int argc,
                        char **argv) {
    struct option known[FLAG_COUNT + 2] = {{"help", no_argument, NULL, 'h'}};
    for (size_t i = 0, count = 1; i < FLAG_COUNT; i++)
        if (strchr(accepted, flags[i].option.val)) known[count++] = flags[i].option;

    options_t options = {.program = program,
                         .port = default_port,
                         .jobs = 4,
                         .timeout_ns = ASYNC_FOREVER,
                         .logs = "logs",
                         .backend = "auto",
                         .threads = 1,
                         .seed = 1,
                         .seeds = 1};
    while (optind < argc) {
        const char *word = argv[optind];
        if (strchr(accepted, 'A') && word[0] != '-' && !options.to) {
            destination(&options, "the address is", argv[optind++]);
            continue;
        }
        switch (getopt_long(argc, argv, "+:h", known, NULL)) {
        case 's': options.serve = true; break;
        case 'D': options.root = path(&options, "--root"); break;
        case 'E': options.cert = path(&options, "--cert"); break;
        case 'K': options.key = path(&options, "--key"); break;
        case 'p': options.port = (uint16_t)number(&options, "--port", 0, UINT16_MAX); break;
        case 'T': destination(&options, "--to takes", optarg); break;
        case 'a': options.ca = path(&options, "--ca"); break;
        case 'j': options.jobs = (unsigned)number(&options, "--jobs", 1, OPTIONS_MAX_JOBS); break;
        case 'o': options.timeout_ns = duration_ns(&options, "--timeout"); break;
        case 'L': options.logs = path(&options, "--logs"); break;
        case 'c': options.config = path(&options, "--config"); break;
        case 'l': options.log = path(&options, "--log"); break;
        case 'b': options.backend = optarg; break;
        case 't': options.threads = (unsigned)number(&options, "--threads", 1, MAX_THREADS); break;
        case 'S': options.seed = number(&options, "--seed", 0, UINT64_MAX); break;
        case 'n': options.seeds = (unsigned)number(&options, "--seeds", 1, UINT32_MAX); break;
        case 'r': options.trace = true; break;
        case 'h': help(program, accepted);
        case ':': refuse(&options, "%s needs a value", word);
        default: refuse(&options, "unknown argument '%s'; try --help", word);
        }
    }
    if (strchr(accepted, 'T') && !options.to) refuse(&options, "--to HOST:PORT is required");
    if (strchr(accepted, 'D') && !options.root) refuse(&options, "--root DIR is required");
    if (options.key && !options.cert) refuse(&options, "--key needs --cert");
    if (strchr(accepted, 'A') && !options.to) refuse(&options, "HOST:PORT is required");
    return options;
}

static void allow_all_descriptors(void) {
#ifndef _WIN32
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
    rlim_t given = limit.rlim_cur;
    /* macOS refuses its own hard limit, which is infinite. */
    for (limit.rlim_cur = limit.rlim_max; limit.rlim_cur > given; limit.rlim_cur /= 2)
        if (setrlimit(RLIMIT_NOFILE, &limit) == 0) return;
#endif
}

static async_future_t *go_on(async_future_t *first, void *next) {
    (void)first;
    return next;
}

int options_run(const options_t *options, async_future_t *future) {
    static async_pool_worker_t workers[MAX_THREADS];
    static async_reactor_slot_t poll_slots[MAX_SOCKETS];
    async_runtime_options_t chosen = {
        .reactor = {.backend = options->backend,
                    .poll_slots = poll_slots,
                    .poll_slot_count = MAX_SOCKETS},
        .workers = workers,
        .worker_count = options->threads > 1 ? options->threads : 0,
    };
    allow_all_descriptors();
    async_ready_t start = async_ready(0); /* tells whether the runtime opened */
    async_and_then_t run = async_and_then(&start.future, go_on, future);
    int error = async_runtime_main(&run.future, &chosen);
    if (!async_succeeded(&start))
        options_quit(options->program, "cannot use back end '%s': %s", options->backend,
                     async_strerror(error));
    return error;
}

int options_status(const options_t *options, int error) {
    if (error) options_quit(options->program, "%s", async_strerror(error));
    return EXIT_SUCCESS;
}

void options_listen(const options_t *options, async_context_t *cx, async_tcp_listener_t *listener) {
    static const async_socket_options_t socket_options = {.no_delay = true, .keep_alive = true};
    async_address_t address = async_address_loopback(ASYNC_IPV4, options->port);
    int error = async_tcp_listen(listener, cx->reactor, address, &socket_options);
    if (!error) error = async_tcp_listener_address(listener, &address);
    async_address_text_t name = async_address_format(address);
    if (error)
        options_quit(options->program, "cannot listen on %s: %s", name.text, async_strerror(error));
    printf("listening on %s\n", name.text);
    (void)fflush(stdout);
}
