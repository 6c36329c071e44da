// LLVM's analyses, its inliner and its passes.
#include "bridge.h"

#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/BlockFrequencyInfo.h"
#include "llvm/Analysis/InlineCost.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/Pass.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"

using namespace llvm;

namespace {
// A pipeline in the words of this LLVM.
std::string spell(Text Pipeline) {
  std::string Words = ref(Pipeline).str();
#if LLVM_VERSION_MAJOR < 18
  // This instcombine never verifies its fixpoint, and has no such parameter.
  constexpr StringLiteral Unknown = "<no-verify-fixpoint>";
  for (size_t At = 0; (At = Words.find(Unknown.data(), At)) != std::string::npos;)
    Words.erase(At, Unknown.size());
#endif
  return Words;
}

#if LLVM_VERSION_MAJOR < 18
struct Resumed {
  static StringRef name() { return "drtopt, resumed"; }
  static bool isRequired() { return true; }
};
#endif

SCEVExpander expander(ScalarEvolution &SE, [[maybe_unused]] Instruction *At) {
#if LLVM_VERSION_MAJOR >= 22
  return SCEVExpander(SE, "count", false);
#else
  return SCEVExpander(SE, At->getModule()->getDataLayout(), "count", false);
#endif
}

template <typename Unit>
void runNested(PassManager<Unit> &Passes, Unit &IR, AnalysisManager<Unit> &AM) {
#if LLVM_VERSION_MAJOR < 18
  // This -time-passes crashes on a pass inside another, so ours seems to end and to start again.
  if (TimePassesIsEnabled) {
    PassInstrumentation Host = AM.template getResult<PassInstrumentationAnalysis>(IR);
    Host.runAfterPass(Resumed(), IR, PreservedAnalyses::none());
    Passes.run(IR, AM);
    Host.runBeforePass(Resumed(), IR);
    return;
  }
#endif
  Passes.run(IR, AM);
}
} // namespace

extern "C" {

void drt_invalidate(Managers *AM, Function *F) {
  AM->Functions.invalidate(*F, PreservedAnalyses::none());
}
void drt_forget(Managers *AM, Function *F) { AM->Functions.clear(*F, F->getName()); }

bool drt_dominates(Managers *AM, Value *Def, Instruction *User) {
  return AM->Functions.getResult<DominatorTreeAnalysis>(*User->getFunction()).dominates(Def, User);
}

bool drt_block_dominates(Managers *AM, BasicBlock *A, BasicBlock *B) {
  return AM->Functions.getResult<DominatorTreeAnalysis>(*A->getParent()).dominates(A, B);
}

uint64_t drt_frequency(Managers *AM, BasicBlock *B) {
  return AM->Functions.getResult<BlockFrequencyAnalysis>(*B->getParent())
      .getBlockFreq(B)
      .getFrequency();
}

bool drt_is_c_library(Managers *AM, Function *F) {
  LibFunc Known{};
  return AM->Functions.getResult<TargetLibraryAnalysis>(*F).getLibFunc(*F, Known);
}

bool drt_may_modify(Managers *AM, Instruction *I, Value *Address, uint64_t Size) {
  MemoryLocation Place(Address, LocationSize::precise(Size));
  return isModSet(AM->Functions.getResult<AAManager>(*I->getFunction()).getModRefInfo(I, Place));
}

Loop *drt_loop_of(Managers *AM, BasicBlock *B) {
  return AM->Functions.getResult<LoopAnalysis>(*B->getParent()).getLoopFor(B);
}

Loop *drt_parent_loop(Loop *L) { return L->getParentLoop(); }

BasicBlock *const *drt_loop_blocks(Loop *L, size_t *Count) {
  *Count = L->getNumBlocks();
  return L->getBlocks().data();
}

// Whether it can be computed before `At` how often `L` repeats if it is left from `Exiting`.
bool drt_has_exit_count(Managers *AM, Loop *L, BasicBlock *Exiting, Instruction *At) {
  auto &SE = AM->Functions.getResult<ScalarEvolutionAnalysis>(*At->getFunction());
  const SCEV *Count = SE.getExitCount(L, Exiting);
  return !isa<SCEVCouldNotCompute>(Count) && expander(SE, At).isSafeToExpandAt(Count, At);
}

Value *drt_expand_exit_count(Managers *AM, Loop *L, BasicBlock *Exiting, Instruction *At,
                             Type *Ty) {
  auto &SE = AM->Functions.getResult<ScalarEvolutionAnalysis>(*At->getFunction());
  const SCEV *Count = SE.getTruncateOrZeroExtend(SE.getExitCount(L, Exiting), Ty);
  return expander(SE, At).expandCodeFor(Count, Ty, At);
}

// What each round of `L` adds to the integer, or 0 if that is no constant.
uint64_t drt_constant_step(Managers *AM, Loop *L, Value *Integer) {
  auto &SE = AM->Functions.getResult<ScalarEvolutionAnalysis>(*L->getHeader()->getParent());
  const auto *Series = dyn_cast<SCEVAddRecExpr>(SE.getSCEV(Integer));
  if (!Series || Series->getLoop() != L)
    return 0;
  const auto *Step = dyn_cast<SCEVConstant>(Series->getStepRecurrence(SE));
  return Step ? Step->getAPInt().zextOrTrunc(64).getZExtValue() : 0;
}

void *drt_shared_result(Managers *AM, Module *M) {
  return AM->Modules.getResult<SharedAnalysis>(*M).Data.get();
}

void drt_set_shared_result(Managers *AM, Module *M, void *Data, void (*Drop)(void *)) {
  AM->Modules.getResult<SharedAnalysis>(*M).Data.reset(Data, Drop);
}

void drt_drop_shared_result(Managers *AM, Module *M) {
  PreservedAnalyses Preserved = PreservedAnalyses::all();
  Preserved.abandon<SharedAnalysis>();
  AM->Modules.invalidate(*M, Preserved);
}

bool drt_inliner_would_inline(Managers *AM, CallBase *Call) {
  auto &FAM = AM->Functions;
  auto Assumptions = [&](Function &F) -> AssumptionCache & {
    return FAM.getResult<AssumptionAnalysis>(F);
  };
  auto Library = [&](Function &F) -> const TargetLibraryInfo & {
    return FAM.getResult<TargetLibraryAnalysis>(F);
  };
  auto &Target = FAM.getResult<TargetIRAnalysis>(*Call->getCalledFunction());
  return static_cast<bool>(getInlineCost(*Call, getInlineParams(), Target, Assumptions, Library));
}

bool drt_inline(CallBase *Call) {
  InlineFunctionInfo Info;
  return InlineFunction(*Call, Info, true).isSuccess();
}

bool drt_run_function_passes(Managers *AM, Function *F, Text Pipeline) {
  auto [Entry, IsNew] = AM->Parsed.try_emplace(ref(Pipeline));
  if (IsNew && errorToBool(PassBuilder().parsePassPipeline(Entry->second, spell(Pipeline))))
    return false;
  runNested(Entry->second, *F, AM->Functions);
  return true;
}

bool drt_run_module_passes(Managers *AM, Module *M, Text Pipeline) {
  ModulePassManager Passes;
  if (errorToBool(PassBuilder().parsePassPipeline(Passes, ref(Pipeline))))
    return false;
  runNested(Passes, *M, AM->Modules);
  return true;
}
}
