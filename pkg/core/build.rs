//! Gives the WebAssembly a larger stack. A flag in `.cargo/config.toml` would be lost whenever RUSTFLAGS is set.

const STACK_BYTES: usize = 8 << 20;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-link-arg-cdylib=-zstack-size={STACK_BYTES}");
}
