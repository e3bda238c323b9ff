// SPDX-License-Identifier: MIT
//! The tokio side of the benchmarks. docs/performance.md describes the command line.

mod echo;
mod harness;
mod pool;
mod sync;
mod tasks;
mod timers;

use harness::Workload;
use std::process::ExitCode;

const FAMILIES: &[&[Workload]] = &[
    tasks::WORKLOADS,
    sync::WORKLOADS,
    timers::WORKLOADS,
    pool::WORKLOADS,
];

fn workloads() -> impl Iterator<Item = &'static Workload> {
    FAMILIES.iter().copied().flatten()
}

fn run(name: &str, count: &str) -> Result<f64, String> {
    let (_, workload) = workloads()
        .find(|(known, _)| *known == name)
        .ok_or(format!("no workload is named '{name}': try --list"))?;
    match count.parse() {
        Ok(count) if count > 0 => Ok(workload(count)),
        _ => Err(format!("the count '{count}' is not a positive number")),
    }
}

fn main() -> ExitCode {
    let args: Vec<String> = std::env::args().skip(1).collect();
    let outcome = match args.as_slice() {
        [flag] if flag == "--list" => {
            workloads().for_each(|(name, _)| println!("{name}"));
            Ok(())
        }
        [flag, count] if flag == "--echo" => match count.parse() {
            Ok(count) => echo::serve(count).map_err(|error| error.to_string()),
            Err(_) => Err(format!("the count '{count}' is not a number")),
        },
        [name, count] => run(name, count).map(|figure| println!("{figure:.3}")),
        _ => Err("usage: bench-tokio WORKLOAD COUNT | --echo CONNECTIONS | --list".into()),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(message) => {
            eprintln!("{message}");
            ExitCode::from(2)
        }
    }
}
