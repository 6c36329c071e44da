//! Declarations of the C++ in `bridge/`, and of the C functions whose enums must be read as integers: newer
//! versions of LLVM add values, and an unknown value in a Rust enum is undefined behaviour.

use llvm_sys::prelude::*;
use llvm_sys::target::LLVMTargetDataRef;
use std::ffi::{c_char, c_void};

type V = LLVMValueRef;
type B = LLVMBasicBlockRef;
pub type Opaque = *mut c_void;

#[repr(C)]
#[derive(Clone, Copy)]
pub struct Text {
    pub data: *const u8,
    pub size: usize,
}

impl Text {
    pub fn new(text: &str) -> Self {
        Self { data: text.as_ptr(), size: text.len() }
    }

    /// Bytes that are not UTF-8 read as no text: such a name matches nothing that we look for.
    ///
    /// # Safety
    /// The bytes must outlive `'a`.
    pub unsafe fn read<'a>(self) -> &'a str {
        if self.size == 0 {
            return "";
        }
        std::str::from_utf8(unsafe { std::slice::from_raw_parts(self.data, self.size) }).unwrap_or("")
    }
}

#[repr(C)]
pub struct RemarkPart {
    pub key: Text,
    pub value: Text,
    pub location: LLVMMetadataRef,
}

unsafe extern "C" {
    pub fn LLVMGetInstructionOpcode(instruction: V) -> u32;
    pub fn LLVMGetTypeKind(ty: LLVMTypeRef) -> u32;
    pub fn LLVMGetLinkage(global: V) -> u32;
    pub fn LLVMGetICmpPredicate(compare: V) -> u32;

    pub fn drt_gep_offset(gep: V, layout: LLVMTargetDataRef, offset: &mut i64, stride: &mut u64);
    pub fn drt_strip_offsets(pointer: V, layout: LLVMTargetDataRef, offset: &mut i64) -> V;
    pub fn drt_underlying_object(pointer: V) -> V;
    pub fn drt_unsigned_maximum(integer: V, layout: LLVMTargetDataRef) -> u64;
    pub fn drt_definitive_initializer(global: V) -> V;
    pub fn drt_fold_load(from: V, ty: LLVMTypeRef, offset: i64, layout: LLVMTargetDataRef) -> V;
    pub fn drt_has_exact_definition(global: V) -> bool;
    pub fn drt_is_interposable(global: V) -> bool;
    pub fn drt_is_promotable(alloca: V) -> bool;
    pub fn drt_has_address(block: B) -> bool;
    pub fn drt_stack_address_space(layout: LLVMTargetDataRef) -> u32;
    pub fn drt_is_scalable(ty: LLVMTypeRef) -> bool;
    pub fn drt_is_must_tail(call: V) -> bool;
    pub fn drt_only_reads_memory(call: V) -> bool;
    pub fn drt_set_only_reads_memory(call: V);
    pub fn drt_set_does_not_access_memory(call: V);
    pub fn drt_does_not_capture(call: V, argument: u32) -> bool;
    pub fn drt_only_reads_argument(call: V, argument: u32) -> bool;
    pub fn drt_has_bundles(call: V) -> bool;
    pub fn drt_may_write(instruction: V) -> bool;
    pub fn drt_is_atomic(instruction: V) -> bool;
    pub fn drt_is_volatile(instruction: V) -> bool;
    pub fn drt_is_assume_like(instruction: V) -> bool;
    pub fn drt_first_insertion_point(block: B) -> V;
    pub fn drt_split_before(instruction: V) -> B;
    pub fn drt_split_edge(from: B, to: B) -> B;
    pub fn drt_erase(instruction: V);
    pub fn drt_keep_loop_plain(latch: V);
    pub fn drt_demote(instruction: V) -> V;
    pub fn drt_clone_function(function: V, extra: *const LLVMTypeRef, count: usize) -> V;
    pub fn drt_redirect_call(call: V, callee: V, arguments: *const V, count: usize, keep_attributes: bool) -> V;
    pub fn drt_guard_call(call: V, callee: V, hit: u32, miss: u32) -> V;
    pub fn drt_delete_body(function: V);
    pub fn drt_copy_symbol_properties(alias: V, function: V);
    pub fn drt_keep(module: LLVMModuleRef, globals: *const V, count: usize);
    pub fn drt_stop_keeping(module: LLVMModuleRef, globals: *const V, count: usize);
    pub fn drt_run_at_exit(module: LLVMModuleRef, function: V);
    pub fn drt_position_before(builder: LLVMBuilderRef, instruction: V);
    pub fn drt_build_lifetime(builder: LLVMBuilderRef, slot: V, start: bool);
    pub fn drt_build_memset(builder: LLVMBuilderRef, to: V, byte: u8, size: V, volatile: bool);
    pub fn drt_build_opaque_use(builder: LLVMBuilderRef, value: V, reads_memory: bool) -> V;
    pub fn drt_outline(region: *const B, count: usize, outputs: &mut u32) -> V;
    pub fn drt_move_body(from: V, to: V);
    pub fn drt_named_global(module: LLVMModuleRef, name: Text) -> V;
    pub fn drt_set_branch_weights(branch: V, taken: u32, not_taken: u32);

    pub fn drt_invalidate(managers: Opaque, function: V);
    pub fn drt_import_bodies(module: LLVMModuleRef, path: Text) -> bool;
    pub fn drt_forget(managers: Opaque, function: V);
    pub fn drt_dominates(managers: Opaque, definition: V, user: V) -> bool;
    pub fn drt_block_dominates(managers: Opaque, first: B, second: B) -> bool;
    pub fn drt_is_c_library(managers: Opaque, function: V) -> bool;
    pub fn drt_frequency(managers: Opaque, block: B) -> u64;
    pub fn drt_may_modify(managers: Opaque, instruction: V, address: V, size: u64) -> bool;
    pub fn drt_loop_of(managers: Opaque, block: B) -> Opaque;
    pub fn drt_parent_loop(inner: Opaque) -> Opaque;
    pub fn drt_loop_blocks(of: Opaque, count: &mut usize) -> *const B;
    pub fn drt_shared_result(managers: Opaque, module: LLVMModuleRef) -> Opaque;
    pub fn drt_set_shared_result(managers: Opaque, module: LLVMModuleRef, data: Opaque, drop: extern "C" fn(Opaque));
    pub fn drt_drop_shared_result(managers: Opaque, module: LLVMModuleRef);
    pub fn drt_has_exit_count(managers: Opaque, of: Opaque, exiting: B, at: V) -> bool;
    pub fn drt_expand_exit_count(managers: Opaque, of: Opaque, exiting: B, at: V, ty: LLVMTypeRef) -> V;
    pub fn drt_constant_step(managers: Opaque, of: Opaque, integer: V) -> u64;
    pub fn drt_inliner_would_inline(managers: Opaque, call: V) -> bool;
    pub fn drt_inline(call: V) -> bool;
    pub fn drt_run_function_passes(managers: Opaque, function: V, pipeline: Text) -> bool;
    pub fn drt_run_module_passes(managers: Opaque, module: LLVMModuleRef, pipeline: Text) -> bool;

    pub fn drt_filter_remarks(context: LLVMContextRef, passes: *const c_char);
    pub fn drt_remarks_enabled(context: LLVMContextRef, pass: *const c_char) -> bool;
    pub fn drt_emit_remark(
        pass: *const c_char,
        passed: bool,
        name: Text,
        block: B,
        location: LLVMMetadataRef,
        parts: *const RemarkPart,
        count: usize,
    );
    pub fn drt_emit_error(context: LLVMContextRef, message: Text);
    pub fn drt_location_file(location: LLVMMetadataRef) -> Text;
    pub fn drt_location_function(location: LLVMMetadataRef) -> Text;

    pub fn drt_forget_type_identifiers(module: LLVMModuleRef);
    pub fn drt_erase_kept_variables(module: LLVMModuleRef, variables: *const V, count: usize);
    pub fn drt_keep_only_symbols(module: LLVMModuleRef);

    pub fn drt_add_pass(passes: Opaque, index: u32, spelling: Text, body: Opaque);
    pub fn drt_plugin_info(out: Opaque, name: *const c_char, version: *const c_char);
}

/// Copies and frees a message that LLVM allocated.
///
/// # Safety
/// `message` must come from LLVM and not be used again.
pub unsafe fn take_message(message: *mut c_char) -> String {
    unsafe {
        let text = std::ffi::CStr::from_ptr(message).to_string_lossy().into_owned();
        llvm_sys::core::LLVMDisposeMessage(message);
        text
    }
}
