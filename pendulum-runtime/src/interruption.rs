//! Stops a study from another thread, as on Ctrl-C.
//!
//! No study has to ask. An evaluated model passes a [`checkpoint`] in each of its kernels, which
//! unwinds to the caller once the interruption is raised.

use std::cell::RefCell;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

/// How many are raised, so that a checkpoint rarely has to look at its thread's own.
static RAISED: AtomicUsize = AtomicUsize::new(0);

thread_local!(static CURRENT: RefCell<Option<Interruption>> = const { RefCell::new(None) });

#[derive(Clone, Default)]
pub struct Interruption(Arc<Flag>);

#[derive(Default)]
struct Flag(AtomicBool);

impl Drop for Flag {
    fn drop(&mut self) {
        RAISED.fetch_sub(usize::from(*self.0.get_mut()), Ordering::Relaxed);
    }
}

/// What a checkpoint unwinds with.
struct Interrupted;

impl Interruption {
    pub fn raise(&self) {
        let is_new = !self.0.0.swap(true, Ordering::Relaxed);
        RAISED.fetch_add(usize::from(is_new), Ordering::Relaxed);
    }

    /// The result of the work, or `None` if this has stopped it.
    pub fn watch<T>(&self, work: impl FnOnce() -> T) -> Option<T> {
        let outer = CURRENT.replace(Some(self.clone()));
        let outcome = catch_unwind(AssertUnwindSafe(work));
        CURRENT.set(outer);
        outcome.map_err(|cause| cause.downcast::<Interrupted>().map_err(resume_unwind)).ok()
    }

    /// Does work for another thread, which had this interruption.
    pub(crate) fn share(own: Option<&Self>, work: impl FnOnce()) {
        match own {
            Some(own) => own.watch(work).unwrap_or_else(|| resume_unwind(Box::new(Interrupted))),
            None => work(),
        }
    }

    pub(crate) fn current() -> Option<Self> {
        CURRENT.with_borrow(Clone::clone)
    }
}

#[inline(always)]
pub fn checkpoint() {
    if RAISED.load(Ordering::Relaxed) > 0 {
        stop_if_raised();
    }
}

#[cold]
fn stop_if_raised() {
    if Interruption::current().is_some_and(|own| own.0.0.load(Ordering::Relaxed)) {
        resume_unwind(Box::new(Interrupted));
    }
}
