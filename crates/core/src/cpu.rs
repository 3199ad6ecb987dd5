//! Which vector instructions the kernels use.
//!
//! The best level of the running CPU is chosen once. The environment variable `LINEAMENT_SIMD`
//! holds a process to a lower one by its [name](Level::name), such as `avx2`.
//!
//! ```
//! use lineament_core::cpu::Level;
//!
//! for level in Level::available() {
//!     level.run(|| assert_eq!(Level::current().name(), level.name()));
//! }
//! ```

use std::cell::Cell;
use std::sync::LazyLock;

#[doc(hidden)]
pub use fearless_simd as __simd;

/// A set of vector instructions that this CPU has.
#[derive(Debug, Clone, Copy)]
pub struct Level {
    name: &'static str,
    token: fearless_simd::Level,
}

thread_local! {
    static HELD: Cell<Option<Level>> = const { Cell::new(None) };
}

static CHOSEN: LazyLock<Level> = LazyLock::new(|| {
    let levels = Level::available();
    let asked = std::env::var("LINEAMENT_SIMD").unwrap_or_default();
    *levels.iter().find(|level| asked.eq_ignore_ascii_case(level.name)).unwrap_or(&levels[0])
});

impl Level {
    /// Every level that this CPU can run, best first.
    pub fn available() -> Vec<Self> {
        use fearless_simd::Level as Token;
        let best = Token::new();
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        let tokens = [
            ("avx512", best.as_avx512().map(Token::Avx512)),
            (
                "avx-vnni",
                best.as_avx2().filter(|_| is_x86_feature_detected!("avxvnni")).map(Token::Avx2),
            ),
            ("avx2", best.as_avx2().map(Token::Avx2)),
            ("sse4.2", best.as_sse4_2().map(Token::Sse4_2)),
            ("baseline", Some(Token::baseline())),
        ];
        #[cfg(not(any(target_arch = "x86", target_arch = "x86_64")))]
        let tokens = [("baseline", Some(best))];
        #[cfg(feature = "portable")]
        let tokens = tokens.into_iter().chain([("portable", Some(Token::fallback()))]);
        tokens.into_iter().filter_map(|(name, token)| Some(Self { name, token: token? })).collect()
    }

    /// The level in force on this thread.
    #[inline]
    pub fn current() -> Self {
        HELD.get().unwrap_or_else(|| *CHOSEN)
    }

    /// `avx512`, `avx-vnni` (AVX2 with byte products), `avx2`, `sse4.2`, `baseline` (SSE2 or NEON) or `portable`.
    pub fn name(self) -> &'static str {
        self.name
    }

    /// Runs `work` at this level, with whatever it starts through [`parallel`](crate::parallel).
    pub fn run<T>(self, work: impl FnOnce() -> T) -> T {
        struct Restore(Option<Level>);
        impl Drop for Restore {
            fn drop(&mut self) {
                HELD.set(self.0);
            }
        }
        let _restore = Restore(HELD.replace(Some(self)));
        work()
    }

    /// Whether it multiplies bytes into 32-bit sums.
    #[doc(hidden)]
    pub fn multiplies_bytes(self) -> bool {
        matches!(self.name, "avx512" | "avx-vnni")
    }

    #[doc(hidden)]
    #[inline]
    pub fn token(self) -> fearless_simd::Level {
        self.token
    }
}

/// Makes the compiler align its caller's stack frame. A spilled vector could otherwise straddle two
/// cache lines, and halve a kernel's speed at some depths of the stack.
#[doc(hidden)]
#[inline(always)]
pub fn align_stack() {
    #[repr(align(64))]
    struct Line(#[expect(dead_code, reason = "only its place matters")] u8);
    std::hint::black_box(&Line(std::hint::black_box(0)));
}

/// Compiles an expression once for each CPU level, and runs the one in force.
///
/// Functions that it calls need `#[inline(always)]` to be compiled at that level too.
///
/// ```
/// let values = [1_u32; 100];
/// assert_eq!(lineament_core::vectorized!(values.iter().sum::<u32>()), 100);
/// ```
#[macro_export]
macro_rules! vectorized {
    ($simd:ident => $work:expr) => {
        $crate::cpu::__simd::dispatch!($crate::cpu::Level::current().token(), $simd => { $crate::cpu::align_stack(); $work })
    };
    ($work:expr) => {
        $crate::cpu::__simd::dispatch!($crate::cpu::Level::current().token(), _ => { $crate::cpu::align_stack(); $work })
    };
}
