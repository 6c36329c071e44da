// A compiler in miniature, for linking with LLVM's static libraries: static_host PLUGIN INPUT
#include "llvm/IR/Module.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/InitializePasses.h"
#include "llvm/PassRegistry.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Passes/PassPlugin.h"
#include "llvm/Support/SourceMgr.h"

using namespace llvm;

int main(int, char **Arguments) {
  // ldc2 calls these too. Their object files hold most of the C API.
  initializeCore(*PassRegistry::getPassRegistry());
  initializeAnalysis(*PassRegistry::getPassRegistry());
  initializeTarget(*PassRegistry::getPassRegistry());

  LLVMContext Context;
  SMDiagnostic Problem;
  std::unique_ptr<Module> Input = parseIRFile(Arguments[2], Problem, Context);
  if (!Input) {
    Problem.print(Arguments[0], errs());
    return 2;
  }

  LoopAnalysisManager Loops;
  FunctionAnalysisManager Functions;
  CGSCCAnalysisManager Components;
  ModuleAnalysisManager Modules;
  PassBuilder Builder;
  ExitOnError("", 2)(PassPlugin::Load(Arguments[1])).registerPassBuilderCallbacks(Builder);
  Builder.registerModuleAnalyses(Modules);
  Builder.registerCGSCCAnalyses(Components);
  Builder.registerFunctionAnalyses(Functions);
  Builder.registerLoopAnalyses(Loops);
  Builder.crossRegisterProxies(Loops, Functions, Components, Modules);
  Builder.buildPerModuleDefaultPipeline(OptimizationLevel::O2).run(*Input, Modules);
  outs() << *Input;
}
