// SPDX-License-Identifier: MIT
//! Channels and the mutex, on one thread and between two.

use crate::harness::{block_on, cpu_ns, Workload};
use std::future::Future;
use std::sync::Arc;
use std::time::Instant;
use tokio::sync::mpsc::{channel, Receiver, Sender};
use tokio::sync::Mutex;

pub const WORKLOADS: &[Workload] = &[
    ("pingpong", |count| pingpong(count, false)),
    ("channel", |count| stream(count, false)),
    ("channel_mt", |count| stream(count, true)),
    ("pingpong_mt", |count| pingpong(count, true)),
    ("pingpong_mt_cpu", pingpong_cpu),
    ("mutex", |count| lock_by(1, count)),
    ("mutex_contended", |count| lock_by(100, count)),
];

/// The time to run both as tasks, on one runtime or on two.
fn both(
    a: impl Future<Output = ()> + Send + 'static,
    b: impl Future<Output = ()> + Send + 'static,
    two_threads: bool,
) -> f64 {
    if two_threads {
        let start = Instant::now();
        let thread = std::thread::spawn(|| block_on(b));
        block_on(a);
        thread.join().unwrap();
        return start.elapsed().as_nanos() as f64;
    }
    let start = cpu_ns();
    block_on(async {
        let other = tokio::spawn(b);
        a.await;
        other.await.unwrap();
    });
    cpu_ns() - start
}

async fn ping(to: Sender<u64>, mut from: Receiver<u64>, count: u64) {
    for i in 0..count {
        to.send(i).await.unwrap();
        assert_eq!(from.recv().await, Some(i));
    }
}

async fn pong(to: Sender<u64>, mut from: Receiver<u64>) {
    while let Some(value) = from.recv().await {
        to.send(value).await.unwrap();
    }
}

fn pingpong(count: u64, two_threads: bool) -> f64 {
    let (there, back) = (channel(1), channel(1));
    let (ping, pong) = (ping(there.0, back.1, count), pong(back.0, there.1));
    both(ping, pong, two_threads) / count as f64
}

fn pingpong_cpu(count: u64) -> f64 {
    let start = cpu_ns();
    pingpong(count, true);
    (cpu_ns() - start) / count as f64
}

fn stream(count: u64, two_threads: bool) -> f64 {
    let (to, mut from) = channel(1024);
    let producer = async move {
        for i in 0..count {
            to.send(i).await.unwrap();
        }
    };
    let consumer = async move {
        for i in 0..count {
            assert_eq!(from.recv().await, Some(i));
        }
    };
    both(producer, consumer, two_threads) / count as f64
}

fn lock_by(tasks: u64, count: u64) -> f64 {
    let each = (count + tasks - 1) / tasks;
    let mutex = Arc::new(Mutex::new(0));
    let start = cpu_ns();
    block_on(async move {
        let lockers: Vec<_> = (0..tasks)
            .map(|_| {
                let mutex = mutex.clone();
                tokio::spawn(async move {
                    for _ in 0..each {
                        let mut guarded = mutex.lock().await;
                        if tasks > 1 {
                            tokio::task::yield_now().await;
                        }
                        *guarded += 1;
                    }
                })
            })
            .collect();
        for locker in lockers {
            locker.await.unwrap();
        }
        assert_eq!(*mutex.lock().await, each * tasks);
    });
    (cpu_ns() - start) / (each * tasks) as f64
}
