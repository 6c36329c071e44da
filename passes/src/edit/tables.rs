//! Readies a copy of a table's hook for changes to all of its work.

use super::{Cleanup, Context};
use crate::ir::inline;
use crate::runtime::Template;
use llvm::Function;

impl Context<'_> {
    /// Inlines the function that does the work of an insertion.
    pub fn inline_worker(&self, copy: Function) {
        let is_worker = |call: &llvm::Call| self.runtime.template(*call) == Some(Template::ChangeTable);
        copy.calls().filter(is_worker).collect::<Vec<_>>().into_iter().for_each(|call| _ = inline(call));
        self.changed(copy, Cleanup::Registers);
    }
}
