// The plugin entry point: PassBuilder's callbacks, handed to Rust.
#include "bridge.h"

#include "llvm/Analysis/LazyCallGraph.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/CommandLine.h"
#if LLVM_VERSION_MAJOR >= 22
#include "llvm/Plugins/PassPlugin.h"
#else
#include "llvm/Passes/PassPlugin.h"
#endif

#include <memory>

using namespace llvm;

// As in bridge.h.
extern template struct llvm::Any::TypeId<const Loop *>;
extern template struct llvm::Any::TypeId<const LazyCallGraph::SCC *>;

struct PassName {
  Text Name;
  bool Required;
};

// Defined in Rust: src/pipeline.rs.
extern "C" {
void *drt_session_new(Text CommandLine);
void drt_session_drop(void *Session);
void drt_session_extend(void *Session, unsigned Point, unsigned Speed, unsigned Size, int Phase,
                        void *Passes);
bool drt_session_parse(void *Session, Text Name, void *Passes);
bool drt_session_should_run(void *Session, Text Pass);
bool drt_session_starts_watching(void *Session);
void drt_session_before_pass(void *Session, Text Pass, const Module *M, bool Skipped);
void drt_session_after_pass(void *Session, const Module *M, const Function *const *Functions,
                            size_t Count);
PassName drt_pass_name(unsigned Index);
bool drt_pass_run(void *Body, Module *M, Managers *AM);
void drt_pass_drop(void *Body);
}

namespace {
cl::opt<std::string> CommandLine("drtopt", cl::desc("Options of the drtopt plugin"),
                                 cl::value_desc("key=value;flag"));

// LLVM reads a pass's name from its type, so each name needs one.
constexpr unsigned PassTypes = 12;

template <unsigned Index> struct RustPass : PassInfoMixin<RustPass<Index>> {
  std::shared_ptr<void> Body;
  std::string Spelling;

  static StringRef name() { return ref(drt_pass_name(Index).Name); }
  static bool isRequired() { return drt_pass_name(Index).Required; }
  void printPipeline(raw_ostream &OS, function_ref<StringRef(StringRef)>) { OS << Spelling; }

  PreservedAnalyses run(Module &M, ModuleAnalysisManager &MAM) {
    Managers AM{MAM, MAM.getResult<FunctionAnalysisManagerModuleProxy>(M).getManager(), {}};
    MAM.registerPass([] { return SharedAnalysis(); });
    if (!drt_pass_run(Body.get(), &M, &AM))
      return PreservedAnalyses::all();
    PreservedAnalyses Preserved;
    Preserved.preserve<SharedAnalysis>();
    return Preserved;
  }
};

template <unsigned Index = 0>
void addPass(ModulePassManager &Passes, unsigned Wanted, Text Spelling, void *Body) {
  if (Wanted == Index)
    Passes.addPass(RustPass<Index>{{}, {Body, drt_pass_drop}, ref(Spelling).str()});
  else if constexpr (Index + 1 < PassTypes)
    addPass<Index + 1>(Passes, Wanted, Spelling, Body);
}

using Session = std::shared_ptr<void>;

int phaseNumber() { return -1; }
[[maybe_unused]] int phaseNumber(ThinOrFullLTOPhase Phase) { return static_cast<int>(Phase); }

auto extension(const Session &S, unsigned Point) {
  return [S, Point](auto &Passes, OptimizationLevel Level, auto... Phase) {
    void *ModulePasses = nullptr;
    if constexpr (std::is_same_v<decltype(Passes), ModulePassManager &>)
      ModulePasses = &Passes;
    drt_session_extend(S.get(), Point, Level.getSpeedupLevel(), Level.getSizeLevel(),
                       phaseNumber(Phase...), ModulePasses);
  };
}

const Module *asModule(const Any &IR) {
  const auto *M = any_cast<const Module *>(&IR);
  return M ? *M : nullptr;
}

SmallVector<const Function *> functionsOf(const Any &IR) {
  SmallVector<const Function *> Functions;
  if (const auto *F = any_cast<const Function *>(&IR))
    Functions.push_back(*F);
  else if (const auto *L = any_cast<const Loop *>(&IR))
    Functions.push_back((*L)->getHeader()->getParent());
  else if (const auto *C = any_cast<const LazyCallGraph::SCC *>(&IR))
    for (const LazyCallGraph::Node &N : **C)
      Functions.push_back(&N.getFunction());
  return Functions;
}

// Each callback costs an allocation for every run of every pass, so these wait to be asked for.
void watchIfAsked(const Session &S, PassInstrumentationCallbacks *PIC) {
  if (!PIC || !drt_session_starts_watching(S.get()))
    return;
  PIC->registerBeforeNonSkippedPassCallback([S](StringRef Pass, const Any &IR) {
    drt_session_before_pass(S.get(), text(Pass), asModule(IR), false);
  });
  PIC->registerBeforeSkippedPassCallback([S](StringRef Pass, const Any &IR) {
    drt_session_before_pass(S.get(), text(Pass), asModule(IR), true);
  });
  PIC->registerAfterPassCallback([S](StringRef, const Any &IR, const PreservedAnalyses &) {
    auto Functions = functionsOf(IR);
    drt_session_after_pass(S.get(), asModule(IR), Functions.data(), Functions.size());
  });
  PIC->registerAfterPassInvalidatedCallback([S](StringRef, const PreservedAnalyses &) {
    drt_session_after_pass(S.get(), nullptr, nullptr, 0);
  });
}

void instrument(const Session &S, PassInstrumentationCallbacks &PIC) {
  for (unsigned Index = 0; Index < PassTypes; ++Index)
    if (StringRef Name = ref(drt_pass_name(Index).Name); !Name.empty())
      PIC.addClassToPassName(Name, Name);
  PIC.registerShouldRunOptionalPassCallback(
      [S](StringRef Pass, const Any &) { return drt_session_should_run(S.get(), text(Pass)); });
  watchIfAsked(S, &PIC);
}

void registerCallbacks(PassBuilder &PB) {
  Session S(drt_session_new(text(CommandLine)), drt_session_drop);
  // Numbered as `Point` is in Rust.
  PB.registerPipelineStartEPCallback(extension(S, 0));
  PB.registerPipelineEarlySimplificationEPCallback(extension(S, 1));
  PB.registerOptimizerEarlyEPCallback(extension(S, 2));
  PB.registerOptimizerLastEPCallback(extension(S, 3));
  PB.registerFullLinkTimeOptimizationEarlyEPCallback(extension(S, 4));
  PB.registerFullLinkTimeOptimizationLastEPCallback(extension(S, 5));
  PB.registerPeepholeEPCallback(extension(S, 6));
  PB.registerLateLoopOptimizationsEPCallback(extension(S, 7));
  PB.registerLoopOptimizerEndEPCallback(extension(S, 8));
  PB.registerScalarOptimizerLateEPCallback(extension(S, 9));
  PB.registerCGSCCOptimizerLateEPCallback(extension(S, 10));
  PB.registerVectorizerStartEPCallback(extension(S, 11));
#if LLVM_VERSION_MAJOR >= 21
  PB.registerVectorizerEndEPCallback(extension(S, 12));
#endif
  PassInstrumentationCallbacks *PIC = PB.getPassInstrumentationCallbacks();
  PB.registerPipelineParsingCallback([S, PIC](StringRef Name, ModulePassManager &Passes,
                                              ArrayRef<PassBuilder::PipelineElement> Inner) {
    bool IsOurs = Inner.empty() && drt_session_parse(S.get(), text(Name), &Passes);
    watchIfAsked(S, PIC);
    return IsOurs;
  });
  if (PIC)
    instrument(S, *PIC);
}
} // namespace

extern "C" {

void drt_add_pass(ModulePassManager *Passes, unsigned Index, Text Spelling, void *Body) {
  addPass(*Passes, Index, Spelling, Body);
}

// The struct's size depends on the plugin API, so the host's caller provides the room.
void drt_plugin_info(void *Out, const char *Name, const char *Version) {
  new (Out) PassPluginLibraryInfo{LLVM_PLUGIN_API_VERSION, Name, Version, registerCallbacks};
}
}
