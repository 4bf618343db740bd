//! Ctrl-C. Providers ignore it, so the run must live long enough to stop them.

use std::io;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};

use signal_hook::consts::TERM_SIGNALS;
use signal_hook::flag;

static IS_INTERRUPTED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

/// The first signal is only noted. A second ends the run at once.
pub fn watch() -> io::Result<()> {
    for &signal in TERM_SIGNALS {
        flag::register_conditional_default(signal, IS_INTERRUPTED.clone())?;
        flag::register(signal, IS_INTERRUPTED.clone())?;
    }
    Ok(())
}

pub fn has_come() -> bool {
    IS_INTERRUPTED.load(Ordering::Relaxed)
}
