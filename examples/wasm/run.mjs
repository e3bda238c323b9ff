// SPDX-License-Identifier: MIT
// @ts-check
// Usage: node run.mjs MODULE.wasm. Steps the module's executor, and checks what its task reports.
import assert from 'node:assert/strict';
import { readFile } from 'node:fs/promises';

/**
 * @typedef {object} Exports
 * @property {() => number} start
 * @property {(nowNs: bigint) => bigint} step
 * @property {(id: number, value: number) => number} resolve
 */

/** @type {string[]} */
const events = [];
/** @type {ReturnType<typeof setTimeout> | undefined} */
let timer;
let lastId = 0;

/** @param {string} event */
function report(event) {
    console.log(event);
    events.push(event);
}

function step() {
    clearTimeout(timer);
    const waitNs = wasm.step(process.hrtime.bigint());
    if (waitNs >= 0n) timer = setTimeout(step, Math.ceil(Number(waitNs) / 1e6));
}

const host = {
    /** @param {number} number */
    report_tick: (number) => report(`tick ${number}`),
    /** @param {number} error @param {number} sum */
    report_result: (error, sum) => report(`error ${error}, sum ${sum}`),
    /** @param {number} id @param {number} number */
    request_square(id, number) {
        lastId = id;
        setTimeout(() => wasm.resolve(id, number * number) && step(), 5);
    },
};

const { instance } = await WebAssembly.instantiate(await readFile(process.argv[2]), { host });
const wasm = /** @type {Exports} */ (instance.exports);
assert.equal(wasm.start(), 0);
step();

// Node ends by itself, as the finished task has left no timer behind.
process.on('exit', () => {
    assert.deepEqual(events, ['tick 1', 'tick 2', 'tick 3', 'error 0, sum 14']);
    assert.equal(wasm.resolve(lastId, 0), 0, 'a stale id is harmless');
});
