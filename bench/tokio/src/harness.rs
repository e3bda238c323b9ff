// SPDX-License-Identifier: MIT
//! What the workloads share: the runtime and the meters.

use std::future::Future;

/// A name, and a function that does `count` operations and returns the cost of one.
pub type Workload = (&'static str, fn(count: u64) -> f64);

/// Runs `future` as a task of a new single-thread runtime with timers, then drops the tasks left.
pub fn block_on<T: Send + 'static>(future: impl Future<Output = T> + Send + 'static) -> T {
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_time()
        .build()
        .unwrap();
    runtime.block_on(runtime.spawn(future)).unwrap()
}

/// The CPU time of the process, user and system.
pub fn cpu_ns() -> f64 {
    let mut now = libc::timespec {
        tv_sec: 0,
        tv_nsec: 0,
    };
    // SAFETY: `now` is valid for the write.
    let status = unsafe { libc::clock_gettime(libc::CLOCK_PROCESS_CPUTIME_ID, &mut now) };
    assert_eq!(status, 0);
    now.tv_sec as f64 * 1e9 + now.tv_nsec as f64
}

/// The resident memory of the process, files aside.
pub fn resident_bytes() -> f64 {
    let rollup = std::fs::read_to_string("/proc/self/smaps_rollup").unwrap();
    let mut words = rollup.split_whitespace();
    words.find(|word| *word == "Anonymous:").unwrap();
    words.next().unwrap().parse::<f64>().unwrap() * 1024.0
}
