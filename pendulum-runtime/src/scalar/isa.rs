//! Chooses the processor's instructions at run time.
//!
//! Everything that a [`Job`] calls on the way to a [`Single`](super::Single) or
//! [`Lanes`](super::Lanes) operation must be `#[inline(always)]`, closures included. Code that is
//! not inlined is compiled without the chosen instructions, and silently runs up to 40× slower.

use fearless_simd::Simd;

/// Proof that a set of instructions exists.
pub trait Isa: Simd {
    /// Whether it has a fused multiply-add.
    const FUSED: bool;
    /// Whether it has SIMD registers, or only emulates them.
    const WIDE: bool = true;

    /// The proof, if this processor has the instructions.
    fn find() -> Option<Self>;

    /// The proof, for code that only runs inside a [`Job`].
    #[inline(always)]
    fn proof() -> Self {
        Self::find().expect("a job runs only with instructions that exist")
    }
}

/// Work that is compiled once for each set of instructions.
pub trait Job {
    type Output;

    /// Implementations are `#[inline(always)]`.
    fn run<I: Isa>(self, isa: I) -> Self::Output;
}

#[inline(always)]
fn run_on<I: Isa, J: Job>(isa: I, job: J) -> J::Output {
    isa.vectorize(
        #[inline(always)]
        || job.run(isa),
    )
}

#[cfg(all(target_feature = "sse2", target_feature = "fxsr"))]
mod chosen {
    use fearless_simd::{Avx2, Avx512, Level, Sse2};

    use super::{Isa, Job, run_on};

    impl Isa for Avx512 {
        const FUSED: bool = true;

        #[inline(always)]
        fn find() -> Option<Self> {
            Level::baseline().as_avx512().or_else(|| Level::try_detect()?.as_avx512())
        }
    }

    impl Isa for Avx2 {
        const FUSED: bool = true;

        #[inline(always)]
        fn find() -> Option<Self> {
            match Level::baseline().as_avx2() {
                None => Level::try_detect().and_then(Level::as_avx2),
                built_for => built_for,
            }
        }
    }

    impl Isa for Sse2 {
        const FUSED: bool = false;

        #[inline(always)]
        fn find() -> Option<Self> {
            Level::baseline().as_sse2()
        }
    }

    /// Runs `job` with the best instructions that this processor has, up to AVX2.
    #[inline(always)]
    pub fn dispatch<J: Job>(job: J) -> J::Output {
        match Avx2::find().filter(|_| super::allows(256)) {
            Some(avx2) => run_on(avx2, job),
            None => run_on(Sse2::proof(), job),
        }
    }

    /// Also takes AVX-512. That compiles the job once more, and pays only where each lane is a
    /// pendulum. Taylor rows are padded for the narrower registers alone.
    #[cfg(feature = "std")]
    #[inline(always)]
    pub fn dispatch_widest<J: Job>(job: J) -> J::Output {
        match Avx512::find().filter(|_| super::allows(512)) {
            Some(avx512) => run_on(avx512, job),
            None => dispatch(job),
        }
    }
}

#[cfg(all(target_arch = "aarch64", target_feature = "neon"))]
mod chosen {
    use fearless_simd::{Level, Neon};

    use super::{Isa, Job, run_on};

    impl Isa for Neon {
        const FUSED: bool = true;

        #[inline(always)]
        fn find() -> Option<Self> {
            Level::baseline().as_neon()
        }
    }

    /// Runs `job` with the best instructions that this processor has.
    #[inline(always)]
    pub fn dispatch<J: Job>(job: J) -> J::Output {
        run_on(Neon::proof(), job)
    }
}

#[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
mod chosen {
    use fearless_simd::{Level, WasmSimd128};

    use super::{Isa, Job, run_on};

    impl Isa for WasmSimd128 {
        const FUSED: bool = false;

        #[inline(always)]
        fn find() -> Option<Self> {
            Level::baseline().as_wasm_simd128()
        }
    }

    /// Runs `job` with the instructions that the program was built for.
    #[inline(always)]
    pub fn dispatch<J: Job>(job: J) -> J::Output {
        run_on(WasmSimd128::proof(), job)
    }
}

#[cfg(not(any(
    all(target_feature = "sse2", target_feature = "fxsr"),
    all(target_arch = "aarch64", target_feature = "neon"),
    all(target_arch = "wasm32", target_feature = "simd128")
)))]
mod chosen {
    use fearless_simd::Fallback;

    use super::{Isa, Job, run_on};

    impl Isa for Fallback {
        const FUSED: bool = false;
        const WIDE: bool = false;

        #[inline(always)]
        fn find() -> Option<Self> {
            Some(Self::new())
        }
    }

    /// Runs `job` with plain scalar instructions.
    #[inline(always)]
    pub fn dispatch<J: Job>(job: J) -> J::Output {
        run_on(Fallback::proof(), job)
    }
}

pub use chosen::dispatch;
#[cfg(all(feature = "std", not(all(target_feature = "sse2", target_feature = "fxsr"))))]
pub use chosen::dispatch as dispatch_widest;
#[cfg(all(feature = "std", target_feature = "sse2", target_feature = "fxsr"))]
pub use chosen::dispatch_widest;

#[cfg(any(test, feature = "_testing"))]
std::thread_local!(static MOST_BITS: core::cell::Cell<usize> = const { core::cell::Cell::new(usize::MAX) });

/// Whether registers of so many bits may be used. Only a test or a benchmark forbids any.
#[cfg(all(target_feature = "sse2", target_feature = "fxsr"))]
#[inline(always)]
fn allows(bits: usize) -> bool {
    #[cfg(any(test, feature = "_testing"))]
    let most = MOST_BITS.get();
    #[cfg(not(any(test, feature = "_testing")))]
    let most = usize::MAX;
    bits <= most
}

/// Does `work` with no register wider than `bits`. The limit holds for this thread alone.
#[cfg(any(test, feature = "_testing"))]
pub fn with_registers_of<Output>(bits: usize, work: impl FnOnce() -> Output) -> Output {
    let before = MOST_BITS.replace(bits);
    let output = work();
    MOST_BITS.set(before);
    output
}

/// Runs a test with the instructions that every such processor has, and again with the best.
#[cfg(any(test, feature = "_testing"))]
pub fn with_each_instruction_set(mut test: impl FnMut()) {
    with_registers_of(128, &mut test);
    test();
}
