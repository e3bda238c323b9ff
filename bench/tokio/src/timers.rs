// SPDX-License-Identifier: MIT
//! Arming, cancelling, resetting and firing many timers.

use crate::harness::{block_on, cpu_ns, Workload};
use std::future::{poll_fn, Future};
use std::pin::Pin;
use std::task::Poll;
use tokio::task::{unconstrained, yield_now};
use tokio::time::{sleep_until, Duration, Instant, Sleep};

pub const WORKLOADS: &[Workload] = &[
    ("timer_cancel", |count| juggle(count, 0)),
    ("timer_rearm", |count| juggle(count, count)),
    ("timer_fire", fire),
];

const TURN: u64 = 1000;

fn random(seed: &mut u64, bound: u64) -> u64 {
    *seed = seed
        .wrapping_mul(6364136223846793005)
        .wrapping_add(1442695040888963407);
    ((*seed >> 32) * bound) >> 32
}

fn long(seed: &mut u64) -> Duration {
    Duration::from_micros(60_000_000 + random(seed, 60_000_000))
}

/// The sleeps lie in one array, whose pages are touched beforehand, and share a clock reading.
fn juggle(count: u64, resets: u64) -> f64 {
    let mut sleeps: Vec<Option<Sleep>> = (0..count).map(|_| None).collect();
    block_on(unconstrained(async move {
        // SAFETY: the vector is never resized, and a sleep is dropped in place.
        let pin = |sleep: &mut Option<Sleep>| unsafe {
            Pin::new_unchecked(&mut *(sleep.as_mut().unwrap() as *mut Sleep))
        };
        let (mut seed, mut now, mut start) = (0, Instant::now(), cpu_ns());
        for (i, sleep) in (0..).zip(&mut sleeps) {
            *sleep = Some(sleep_until(now + long(&mut seed)));
            assert!(poll_fn(|cx| Poll::Ready(pin(sleep).poll(cx).is_pending())).await);
            if i % TURN == 0 {
                yield_now().await;
                now = Instant::now();
            }
        }
        if resets > 0 {
            start = cpu_ns();
        }
        for i in 0..resets {
            let sleep = &mut sleeps[random(&mut seed, count) as usize];
            pin(sleep).reset(now + long(&mut seed));
            if i % TURN == 0 {
                yield_now().await;
                now = Instant::now();
            }
        }
        if resets == 0 {
            sleeps.iter_mut().for_each(|sleep| *sleep = None);
        }
        (cpu_ns() - start) / count as f64
    }))
}

fn fire(count: u64) -> f64 {
    block_on(async move {
        let (mut seed, mut now, start) = (0, Instant::now(), cpu_ns());
        let mut sleepers = Vec::with_capacity(count as usize);
        for i in 0..count {
            let duration = Duration::from_micros(1 + random(&mut seed, 500_000));
            sleepers.push(tokio::spawn(sleep_until(now + duration)));
            if i % TURN == 0 {
                yield_now().await;
                now = Instant::now();
            }
        }
        for sleeper in sleepers {
            sleeper.await.unwrap();
        }
        (cpu_ns() - start) / count as f64
    })
}
