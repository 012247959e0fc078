//! Shares the tasks of one call among threads.
//!
//! Threads are started for a call and end with it. That costs some 30 µs each, and leaves no pool
//! for a `fork` to break.

use std::cell::Cell;
use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::thread;
use std::time::{Duration, Instant};

use pyo3::prelude::*;
use textcleanse_core::{Tile, Workspace};

use crate::errors::Stop;
use crate::settings;

/// A further thread pays for its start from about this much text.
const BYTES_PER_THREAD: usize = 384 << 10;
const SIGNAL_INTERVAL: Duration = Duration::from_millis(100);

/// The threads at work on large calls. Callers that are parallel already get no more on top.
static BUSY: AtomicUsize = AtomicUsize::new(0);

/// What a thread keeps from one call to the next.
#[derive(Default)]
pub struct Memory {
    pub work: Workspace,
    /// A task's results, before their place in the output is known; or Python's strings, as UTF-8.
    pub staged: Tile,
}

#[inline(always)]
pub fn with_memory<T>(run: impl FnOnce(&mut Memory) -> T) -> T {
    const MOST_KEPT: usize = 1 << 20;
    thread_local!(static IDLE: Cell<Option<Box<Memory>>> = const { Cell::new(None) });
    IDLE.with(|idle| {
        // Taken out, since a signal handler may call a pipeline in the middle of `run`.
        let mut memory = idle.take().unwrap_or_default();
        let result = run(&mut memory);
        if memory.work.capacity().max(memory.staged.capacity()) <= MOST_KEPT {
            idle.set(Some(memory));
        }
        result
    })
}

thread_local!(static ALONE: Cell<bool> = const { Cell::new(false) });

/// Says whether this thread's calls may start no others, since it is one of many already. Returns what held before.
#[pyfunction]
pub fn work_alone(alone: bool) -> bool {
    ALONE.replace(alone)
}

/// Cores that count as busy until it is dropped.
struct Claim(usize);

impl Claim {
    fn for_bytes(bytes: usize) -> Self {
        let wanted = (bytes / BYTES_PER_THREAD).min(settings::thread_cap());
        let count =
            if wanted > 1 && !ALONE.get() { wanted.min(cores().saturating_sub(BUSY.load(Relaxed))).max(1) } else { 1 };
        BUSY.fetch_add(count, Relaxed);
        Self(count)
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        BUSY.fetch_sub(self.0, Relaxed);
    }
}

/// Remembered, since finding it out reads the control group's files.
fn cores() -> usize {
    static CORES: AtomicUsize = AtomicUsize::new(0);
    if CORES.load(Relaxed) == 0 {
        CORES.store(thread::available_parallelism().map_or(1, usize::from), Relaxed);
    }
    CORES.load(Relaxed)
}

/// Tells waiting threads that the task they wait for will not finish.
#[derive(Default)]
pub struct Halt(AtomicBool);

impl Halt {
    /// Waits until `ready`; false if the call was halted first.
    pub fn wait_until(&self, ready: impl Fn() -> bool) -> bool {
        for spins in 0_usize.. {
            match spins {
                _ if ready() => return true,
                _ if self.0.load(Relaxed) => break,
                ..200 => std::hint::spin_loop(),
                200..2000 => thread::yield_now(),
                _ => thread::sleep(Duration::from_micros(100)),
            }
        }
        false
    }
}

struct HaltOnPanic<'a>(&'a Halt);

impl Drop for HaltOnPanic<'_> {
    fn drop(&mut self) {
        if thread::panicking() {
            self.0.0.store(true, Relaxed);
        }
    }
}

/// Lets Ctrl-C stop work that runs without the GIL.
pub fn check_signals() -> Result<(), Stop> {
    Python::attach(|py| py.check_signals()).map_err(Stop::Python)
}

/// What `run_task` makes of each stretch of `step` in `0..count`, in order. All together hold about `bytes` of text.
pub fn map_ranges<R: Send + Sync>(
    count: usize,
    step: usize,
    bytes: usize,
    run_task: impl Fn(Range<usize>) -> Result<R, Stop> + Sync,
) -> Result<Vec<R>, Stop> {
    let tasks: Vec<_> = (0..count).step_by(step).map(|start| (start, OnceLock::new())).collect();
    run(&tasks, bytes, |&(start, ref done), _, _| {
        let result = run_task(start..count.min(start + step))?;
        done.get_or_init(|| result);
        Ok(())
    })?;
    Ok(tasks.into_iter().filter_map(|(_, done)| done.into_inner()).collect())
}

/// Runs `tasks`, which hold about `bytes` of text, starting them in order. The error is that of the earliest task.
pub fn run<T: Sync>(
    tasks: &[T],
    bytes: usize,
    run_task: impl Fn(&T, &mut Memory, &Halt) -> Result<(), Stop> + Sync,
) -> Result<(), Stop> {
    let (next, halt) = (AtomicUsize::new(0), Halt::default());
    let work = |is_caller: bool| {
        let _guard = HaltOnPanic(&halt);
        let mut checked = (is_caller && tasks.len() > 1).then(Instant::now);
        with_memory(|memory| {
            while !halt.0.load(Relaxed) {
                let index = next.fetch_add(1, Relaxed);
                let mut result = run_task(tasks.get(index)?, memory, &halt);
                if result.is_ok() && checked.is_some_and(|at| at.elapsed() > SIGNAL_INTERVAL) {
                    result = check_signals();
                    checked = Some(Instant::now());
                }
                if let Err(stop) = result {
                    halt.0.store(true, Relaxed);
                    return Some((index, stop));
                }
            }
            None
        })
    };
    let claim = Claim::for_bytes(bytes);
    let first_stop = if claim.0 == 1 {
        work(true)
    } else {
        thread::scope(|scope| {
            // If the system has no thread to spare, the caller does more of the work.
            let spawn = |_| thread::Builder::new().spawn_scoped(scope, || work(false)).ok();
            let helpers: Vec<_> = (1..claim.0.min(tasks.len())).map_while(spawn).collect();
            let own = work(true);
            let theirs = helpers
                .into_iter()
                .map(|helper| helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
            theirs.chain([own]).flatten().min_by_key(|&(index, _)| index)
        })
    };
    first_stop.map_or(Ok(()), |(_, stop)| Err(stop))
}
