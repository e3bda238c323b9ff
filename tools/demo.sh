#!/usr/bin/env bash
# SPDX-License-Identifier: MIT
# ./dev demo: starts the echo server, talks to it over several connections at once, and ends it.
source tools/common.sh

# exchange CLIENT TEXT: sends a line on that client's connection, and shows what comes back.
exchange() {
    local socket=${sockets[$1]} reply
    echo "client $1 > $2"
    echo "$2" >&"$socket"
    IFS= read -r -t 10 -u "$socket" reply || die "the server did not answer"
    echo "client $1 < $reply"
    [[ $reply == "$2" ]] || die "the answer is not what was sent"
}

(($# == 0)) || die "demo takes no arguments"
# shellcheck disable=SC2119 # The toolchain alone will do.
need_toolchain
echo "Building in build/"
configure build
quietly ninja -C build examples/echo-server

echo '$ build/examples/echo-server --port 0'
exec {output}< <(exec build/examples/echo-server --port 0)
server=$!
trap 'kill "$server" 2>/dev/null || true' EXIT
read -r -t 10 -u "$output" banner || die "the server did not start"
echo "$banner"

sockets=()
for client in 1 2 3; do
    exec {socket}<>"/dev/tcp/127.0.0.1/${banner##*:}"
    sockets[client]=$socket
done
echo "Three clients are connected, each to a coroutine of its own."
exchange 3 "the last to connect need not wait"
exchange 1 "one thread serves us all"
exchange 2 "and never calls malloc"
echo "That was examples/echo-server.c."
