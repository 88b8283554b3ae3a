//! Independent tasks on several cores.

#![cfg_attr(not(feature = "parallel"), allow(unused_variables))]

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};

use crate::Error;
use crate::settings::require_count;

/// The threads that were asked for, or else one for each core. A lone task starts no pool.
pub fn count(requested: Option<usize>, tasks: usize) -> Result<usize, Error> {
    #[cfg(feature = "parallel")]
    let count = requested.or((tasks < 2).then_some(1)).unwrap_or_else(rayon::current_num_threads);
    #[cfg(not(feature = "parallel"))]
    let count = requested.unwrap_or(1).min(1);
    require_count("the number of threads", count, 1.., "at least 1")
}

/// Tells threads that one of them has panicked, so that nobody will see their results.
#[derive(Default)]
pub struct PanicFlag(AtomicBool);

impl PanicFlag {
    /// Does the work, and raises the flag if it panics.
    pub fn watch<T>(&self, work: impl FnOnce() -> T) -> T {
        struct RaiseOnDrop<'a>(&'a AtomicBool);
        impl Drop for RaiseOnDrop<'_> {
            fn drop(&mut self) {
                self.0.store(true, Ordering::Relaxed);
            }
        }
        let guard = RaiseOnDrop(&self.0);
        let result = work();
        std::mem::forget(guard);
        result
    }

    #[inline]
    pub fn is_raised(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

/// The result of each task, in order. Up to `threads` take them from one queue, this one included.
/// After a panic no more are begun.
pub fn map<Task, Output: Send>(
    threads: usize,
    tasks: impl ExactSizeIterator<Item = Task> + Send,
    work: &(dyn Fn(Task) -> Output + Sync),
) -> Vec<Output> {
    let results: Vec<_> = (0..tasks.len()).map(|_| Mutex::new(None)).collect();
    let queue = Mutex::new(tasks.zip(&results));
    let next = || queue.lock().unwrap_or_else(PoisonError::into_inner).next();
    let panic = PanicFlag::default();
    let serve = || {
        while let Some((task, result)) = next().filter(|_| !panic.is_raised()) {
            let output = panic.watch(|| work(task));
            *result.lock().unwrap_or_else(PoisonError::into_inner) = Some(output);
        }
    };
    #[cfg(feature = "_evaluate")]
    let own = crate::interruption::Interruption::current();
    #[cfg(feature = "_evaluate")]
    let serve = || crate::interruption::Interruption::share(own.as_ref(), serve);
    match threads.min(results.len()) {
        #[cfg(feature = "parallel")]
        threads @ 2.. => rayon::in_place_scope(|scope| {
            (1..threads).for_each(|_| scope.spawn(|_| serve()));
            serve();
        }),
        _ => serve(),
    }
    results.into_iter().filter_map(|result| result.into_inner().ok()?).collect()
}
