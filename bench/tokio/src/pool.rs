// SPDX-License-Identifier: MIT
//! The multi-thread runtime. BENCH_WORKERS chooses 1 worker instead of 2.

use crate::harness::Workload;
use std::future::Future;
use std::time::Instant;
use tokio::sync::oneshot;
use tokio::task::JoinHandle;

pub const WORKLOADS: &[Workload] = &[
    ("pool_spawn", spawn),
    ("pool_chain", chain),
    ("pool_pingpong", pingpong),
    ("pool_yield", yields),
];

const BATCH: u64 = 1000;
const YIELDERS: u64 = 200;

/// Runs `future` as a task of a new pool, and returns the time that it took.
fn on_pool(future: impl Future<Output = ()> + Send + 'static) -> f64 {
    let one = std::env::var("BENCH_WORKERS").as_deref() == Ok("1");
    let runtime = tokio::runtime::Builder::new_multi_thread()
        .worker_threads(if one { 1 } else { 2 })
        .enable_time()
        .build()
        .unwrap();
    let start = Instant::now();
    runtime.block_on(runtime.spawn(future)).unwrap();
    start.elapsed().as_nanos() as f64
}

fn batches_for(count: u64, size: u64) -> u64 {
    (count + size - 1) / size
}

/// Spawns `size` jobs and joins them, `batches` times. Each returns its number.
fn per_job<F>(make: impl Fn(u64) -> F + Send + 'static, batches: u64, size: u64) -> f64
where
    F: Future<Output = u64> + Send + 'static,
{
    let total = on_pool(async move {
        let mut jobs = Vec::with_capacity(size as usize);
        for _ in 0..batches {
            jobs.extend((0..size).map(|number| tokio::spawn(make(number))));
            for (number, job) in (0..).zip(jobs.drain(..)) {
                assert_eq!(job.await.unwrap(), number);
            }
        }
    });
    total / (batches * size) as f64
}

fn spawn(count: u64) -> f64 {
    per_job(|n| async move { n }, batches_for(count, BATCH), BATCH)
}

fn pingpong(count: u64) -> f64 {
    async fn pair(number: u64) -> u64 {
        let (ping, pong) = (oneshot::channel(), oneshot::channel());
        tokio::spawn(async move { pong.0.send(ping.1.await.unwrap()).unwrap() });
        ping.0.send(number).unwrap();
        pong.1.await.unwrap()
    }
    per_job(pair, batches_for(count, BATCH), BATCH)
}

fn yields(count: u64) -> f64 {
    let turns = batches_for(count, YIELDERS);
    let yielder = move |number| async move {
        for _ in 0..turns {
            tokio::task::yield_now().await;
        }
        number
    };
    per_job(yielder, 1, YIELDERS) / turns as f64
}

/// Each link returns the handle of the next, so that all are joined, as libasync's are.
fn chain(count: u64) -> f64 {
    struct Link(JoinHandle<Option<Link>>);
    fn spawn_link(index: u64, end: oneshot::Sender<u64>) -> Link {
        Link(tokio::spawn(async move {
            if index + 1 < BATCH {
                return Some(spawn_link(index + 1, end));
            }
            end.send(BATCH).unwrap();
            None
        }))
    }
    let chains = batches_for(count, BATCH);
    let total = on_pool(async move {
        for _ in 0..chains {
            let (end, length) = oneshot::channel();
            let mut next = Some(spawn_link(0, end));
            assert_eq!(length.await, Ok(BATCH));
            while let Some(Link(handle)) = next {
                next = handle.await.unwrap();
            }
        }
    });
    total / (chains * BATCH) as f64
}
