//! The back end for one LLVM: where the passes go in a host's pipeline, and what they are called.

mod catalog;
mod lend;
mod phases;
mod role;
mod session;
mod trace;

llvm::export_plugin!(llvm::pipeline::Plugin {
    name: c"drtopt",
    version: match std::ffi::CStr::from_bytes_with_nul(concat!(env!("CARGO_PKG_VERSION"), "\0").as_bytes()) {
        Ok(version) => version,
        Err(_) => panic!("a version has no zero byte"),
    },
    passes: catalog::NAMES,
    start: |command_line| Box::new(session::Drtopt::new(command_line)),
});
