//! Prints, at each extension point for module passes, which of drtopt's marks the module has.

use llvm_plugin::inkwell::module::Module;
use llvm_plugin::{LlvmModulePass, ModuleAnalysisManager, PassBuilder, PreservedAnalyses};

const MARKS: [(&str, &str); 3] =
    [("heap", "ptr @GC_malloc(i64 16)"), ("held", "drtopt-held"), ("external", "available_externally")];

struct Observer(&'static str);

impl LlvmModulePass for Observer {
    fn run_pass(&self, module: &mut Module, _: &ModuleAnalysisManager) -> PreservedAnalyses {
        let text = module.print_to_string().to_string();
        let marks = MARKS.iter().filter(|(_, mark)| text.contains(mark)).map(|(name, _)| *name);
        eprintln!("{} [{}]", self.0, marks.collect::<Vec<_>>().join(" "));
        PreservedAnalyses::All
    }
}

#[llvm_plugin::plugin(name = "observer", version = "1")]
fn register(builder: &mut PassBuilder) {
    builder.add_pipeline_start_ep_callback(|passes, _| passes.add_pass(Observer("PipelineStart")));
    builder.add_pipeline_early_simplification_ep_callback(|passes, _| passes.add_pass(Observer("EarlySimplification")));
    builder.add_optimizer_early_ep_callback(|passes, _| passes.add_pass(Observer("OptimizerEarly")));
    builder.add_optimizer_last_ep_callback(|passes, _| passes.add_pass(Observer("OptimizerLast")));
    builder.add_full_lto_early_ep_callback(|passes, _| passes.add_pass(Observer("FullLTOEarly")));
    builder.add_full_lto_last_ep_callback(|passes, _| passes.add_pass(Observer("FullLTOLast")));
}
