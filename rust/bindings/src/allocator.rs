//! Page faults on fresh memory cost more than the kernel does, so freed memory is kept a while and reused.

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// By default a block above 32 MiB goes straight back to the system, and a column is often larger.
pub fn keep_large_blocks() {
    const KIB: std::ffi::c_long = 256 << 10;
    // SAFETY: this is called as the extension is imported, before any other thread can allocate through it.
    unsafe { libmimalloc_sys::mi_option_set(libmimalloc_sys::mi_option_arena_purge_immediate_size, KIB) }
}
