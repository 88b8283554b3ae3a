//! Long work, without the GIL and with an ear for Ctrl-C.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::OnceLock;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;
use std::{process, thread};

use pendulum_loaded::runtime::__evaluate::Interruption;
use pyo3::prelude::*;

use crate::error::{Error, Failure, Fallible};

/// How often signals are looked for.
const PATIENCE: Duration = Duration::from_millis(50);
/// That of a main thread, twice over.
const STACK: usize = 16 << 20;

static FIRST_PROCESS: OnceLock<u32> = OnceLock::new();

pub fn note_process() {
    FIRST_PROCESS.get_or_init(process::id);
}

/// A forked process has lost the threads of the pool, and would wait for them for ever.
pub fn usable_threads(wanted: Option<usize>) -> Option<usize> {
    let is_forked = FIRST_PROCESS.get() != Some(&process::id());
    if is_forked { Some(wanted.map_or(1, |count| count.min(1))) } else { wanted }
}

/// Does the work on a thread of its own, since only the main one hears of signals.
pub fn long<T: Send>(py: Python<'_>, work: impl FnOnce() -> Fallible<T> + Send) -> Fallible<T> {
    let interruption = &Interruption::default();
    py.detach(|| {
        thread::scope(|scope| {
            let (alive, watch) = mpsc::channel::<()>();
            let worker = thread::Builder::new().stack_size(STACK).spawn_scoped(scope, move || {
                let _alive = alive;
                interruption.watch(work)
            });
            let (worker, mut signal) = (worker.map_err(PyErr::from)?, Ok(()));
            while signal.is_ok() && watch.recv_timeout(PATIENCE) == Err(RecvTimeoutError::Timeout) {
                #[allow(clippy::redundant_closure_for_method_calls, reason = "for any lifetime")]
                let check = || Python::attach(|py| py.check_signals());
                signal = check().inspect_err(|_| interruption.raise());
            }
            let outcome = worker.join();
            signal?;
            outcome.map_err(unwound)?.unwrap_or_else(|| Err(Error::new_err("interrupted").into()))
        })
    })
}

/// Does work that spends its time in Python, which hears of signals by itself.
pub fn here<T>(work: impl FnOnce() -> Fallible<T>) -> Fallible<T> {
    catch_unwind(AssertUnwindSafe(work)).map_err(unwound)?
}

/// Calls Python from within a study. An exception unwinds to [`long`] or [`here`].
pub fn call_back<T>(call: impl FnOnce(Python<'_>) -> Fallible<T>) -> T {
    Python::attach(call).unwrap_or_else(|failure| resume_unwind(Box::new(failure)))
}

fn unwound(cause: Box<dyn Any + Send>) -> Failure {
    let fault = |_| {
        Error::new_err("a fault in pendulum itself; please report it, with the message above")
            .into()
    };
    cause.downcast().map_or_else(fault, |failure| *failure)
}
