//! `libdrtopt.so`: asks the host for its LLVM version and forwards to the back end built for it.

use libloading::os::unix::{Library, RTLD_LOCAL, RTLD_NOW};
use std::ffi::{CStr, OsStr, c_char, c_void};
use std::mem::MaybeUninit;
use std::ops::RangeInclusive;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

const SUPPORTED: RangeInclusive<u32> = 17..=22;

/// The fields of `PassPluginLibraryInfo` that every plugin API has. The real struct may be longer, and the back
/// end fills all of it.
type Info = [usize; 4];

fn host_llvm() -> Result<u32, String> {
    let (first, last) = (SUPPORTED.start(), SUPPORTED.end());
    let host = Library::this();
    let get_version = unsafe { host.get::<unsafe extern "C" fn(*mut u32, *mut u32, *mut u32)>(b"LLVMGetVersion") };
    let get_version = get_version.map_err(|_| {
        format!(
            "this program does not export LLVMGetVersion: its LLVM is older than 16, or its symbols are hidden; \
             use a build of it on LLVM {first} to {last} that supports plugins"
        )
    })?;
    let (mut major, mut minor, mut patch) = (0, 0, 0);
    unsafe { get_version(&mut major, &mut minor, &mut patch) };
    if !SUPPORTED.contains(&major) {
        return Err(format!("LLVM {major} is not supported; use a compiler built on LLVM {first} to {last}"));
    }
    Ok(major)
}

/// The path under which the host opened this library.
fn own_name() -> Result<&'static CStr, String> {
    let mut found = MaybeUninit::<libc::Dl_info>::zeroed();
    if unsafe { libc::dladdr(own_name as *const c_void, found.as_mut_ptr()) } == 0 {
        return Err("the dynamic linker does not know where libdrtopt.so is".into());
    }
    Ok(unsafe { CStr::from_ptr(found.assume_init().dli_fname) })
}

fn open_back_end() -> Result<unsafe extern "C" fn(*mut c_void), String> {
    let major = host_llvm()?;
    let own_name = own_name()?;
    let opened = Path::new(OsStr::from_bytes(own_name.to_bytes()));
    let real = opened.canonicalize().map_err(|error| format!("{}: {error}", opened.display()))?;
    let path = real.with_file_name(format!("libdrtopt-llvm{major}.so"));
    if !path.exists() {
        return Err(format!(
            "no back end for LLVM {major} at {}; install the LLVM {major} headers (llvm-{major}-dev) and build drtopt again",
            path.display()
        ));
    }
    let unusable = |error| {
        format!(
            "the back end for LLVM {major} does not load in this program ({error}); \
             use a build of it that exports all of LLVM's symbols or links libLLVM dynamically"
        )
    };
    let library = unsafe { Library::open(Some(&path), RTLD_NOW | RTLD_LOCAL) }.map_err(unusable)?;
    let write_info = *unsafe { library.get(b"drtopt_plugin_info") }.map_err(unusable)?;
    let opened_as = unsafe { library.get::<unsafe extern "C" fn(*const c_char)>(b"drtopt_opened_as") };
    unsafe { opened_as.map_err(unusable)?(own_name.as_ptr()) };
    // The host keeps pointers into it until it exits.
    std::mem::forget(library);
    Ok(write_info)
}

/// Opens the back end as soon as this library is loaded, so that its command-line option is registered in time.
#[used]
#[unsafe(link_section = ".init_array")]
static OPEN_EARLY: extern "C" fn() = {
    extern "C" fn open_early() {
        // A failure is reported when the host asks for the plugin.
        open_back_end().ok();
    }
    open_early
};

extern "C" fn write_info(out: *mut Info) -> *mut Info {
    match open_back_end() {
        Ok(write) => unsafe { write(out.cast()) },
        Err(message) => {
            // The plugin API has no way to fail with a reason, and some hosts abort on a plugin that they reject.
            eprintln!("drtopt: {message}");
            unsafe { libc::_exit(1) }
        }
    }
    out
}

/// Returns a struct whose size depends on the host, so it hands on the address that the caller gave for it.
///
/// # Safety
/// Only an LLVM host may call this.
#[unsafe(no_mangle)]
#[unsafe(naked)]
pub unsafe extern "C" fn llvmGetPassPluginInfo() {
    #[cfg(target_arch = "x86_64")]
    std::arch::naked_asm!("jmp {}", sym write_info);
    #[cfg(target_arch = "aarch64")]
    std::arch::naked_asm!("mov x0, x8", "b {}", sym write_info);
}
