// SPDX-License-Identifier: MIT
//! What a task costs on one thread: to spawn, to switch to, and to keep.

use crate::harness::{block_on, cpu_ns, resident_bytes, Workload};
use std::cell::Cell;
use std::time::Duration;
use tokio::task::yield_now;

pub const WORKLOADS: &[Workload] = &[
    ("spawn", spawn),
    ("yield", yields),
    ("task_bytes", task_bytes),
    ("tasks_alive", tasks_alive),
];

const BATCH: u64 = 1000;
const YIELDERS: u64 = 100;

thread_local! {
    // Shared by the tasks at no cost to them: no atomic, and no pointer in each.
    static TALLY: Cell<u64> = const { Cell::new(0) };
}

fn tally() -> u64 {
    TALLY.with(Cell::get)
}

fn add_to_tally() {
    TALLY.with(|tally| tally.set(tally.get() + 1));
}

fn spawn(count: u64) -> f64 {
    block_on(async move {
        let mut handles = Vec::with_capacity(BATCH as usize);
        let start_ns = cpu_ns();
        for done in (0..count).step_by(BATCH as usize) {
            let batch = BATCH.min(count - done);
            handles.extend((0..batch).map(|_| tokio::spawn(async { add_to_tally() })));
            for handle in handles.drain(..) {
                handle.await.unwrap();
            }
        }
        let spent_ns = cpu_ns() - start_ns;
        assert_eq!(tally(), count);
        spent_ns / count as f64
    })
}

/// Returns the tally at its end, which is near the total only if the tasks took turns.
async fn yielder(turns: u64) -> u64 {
    for _ in 0..turns {
        add_to_tally();
        yield_now().await;
    }
    tally()
}

fn yields(count: u64) -> f64 {
    let turns = (count + YIELDERS - 1) / YIELDERS;
    let total = turns * YIELDERS;
    block_on(async move {
        let start_ns = cpu_ns();
        let handles: Vec<_> = (0..YIELDERS)
            .map(|_| tokio::spawn(yielder(turns)))
            .collect();
        for handle in handles {
            assert!(handle.await.unwrap() > total / 2);
        }
        let spent_ns = cpu_ns() - start_ns;
        assert_eq!(tally(), total);
        spent_ns / total as f64
    })
}

fn tasks_alive(count: u64) -> f64 {
    block_on(async move {
        let start_ns = cpu_ns();
        let handles: Vec<_> = (0..count).map(|_| tokio::spawn(yielder(1))).collect();
        for handle in handles {
            handle.await.unwrap();
        }
        assert_eq!(tally(), count);
        (cpu_ns() - start_ns) / count as f64
    })
}

async fn sleeper() {
    add_to_tally();
    tokio::time::sleep(Duration::from_secs(3600)).await;
    unreachable!("the sleep ended early");
}

fn task_bytes(count: u64) -> f64 {
    block_on(async move {
        let before = resident_bytes();
        for spawned in 1..=count {
            tokio::spawn(sleeper());
            // Keeps the run queue short, so that its buffer is not charged to the tasks.
            while (spawned % BATCH == 0 || spawned == count) && tally() < spawned {
                yield_now().await;
            }
        }
        assert_eq!(tally(), count);
        (resident_bytes() - before) / count as f64
    })
}
