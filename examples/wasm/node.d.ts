// SPDX-License-Identifier: MIT
// The little of Node that run.mjs uses, for the type checker.
declare module 'node:assert/strict' {
    const assert: Record<'equal' | 'deepEqual', <T>(actual: T, expected: T, why?: string) => void>;
    export default assert;
}
declare module 'node:fs/promises' {
    export function readFile(path: string): Promise<Uint8Array>;
}
declare const process: {
    argv: string[];
    hrtime: { bigint(): bigint };
    on(event: 'exit', listener: () => void): void;
};
