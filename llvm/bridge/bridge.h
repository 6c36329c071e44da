// What LLVM's C API lacks. These functions forward to LLVM and decide nothing.
#pragma once

#include "llvm/ADT/Any.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/PassManager.h"

#include <memory>

// With a private copy of these, every any_cast would fail: ours, and the host's on what we run.
extern template struct llvm::Any::TypeId<const llvm::Module *>;
extern template struct llvm::Any::TypeId<const llvm::Function *>;

struct Text {
  const char *Data;
  size_t Size;
};

inline llvm::StringRef ref(Text T) { return {T.Data, T.Size}; }
inline Text text(llvm::StringRef S) { return {S.data(), S.size()}; }

// A module analysis whose result Rust fills in. LLVM drops it when a pass that is not ours changes
// the module.
struct SharedAnalysis : llvm::AnalysisInfoMixin<SharedAnalysis> {
  static inline llvm::AnalysisKey Key;
  static llvm::StringRef name() { return "drt-escape"; }
  struct Result {
    std::shared_ptr<void> Data;
  };
  static Result run(llvm::Module &, llvm::ModuleAnalysisManager &) { return {}; }
};

// The analysis managers of one run of a module pass.
struct Managers {
  llvm::ModuleAnalysisManager &Modules;
  llvm::FunctionAnalysisManager &Functions;
  llvm::StringMap<llvm::FunctionPassManager> Parsed;
};
