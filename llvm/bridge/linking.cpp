// Linking one module into another, and edits that make a module fit for that.
#include "bridge.h"

#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/Linker/IRMover.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;

extern "C" {

// A host that links LLVM statically has these two, but may lack the C API's reader and linker.
bool drt_import_bodies(Module *M, Text Path) {
  SMDiagnostic Complaint;
  std::unique_ptr<Module> Source = getLazyIRFileModule(ref(Path), Complaint, M->getContext());
  if (!Source)
    return false;
  // The mover warns of any difference, even in the vendor.
  Source->setTargetTriple(M->getTargetTriple());
  SmallVector<GlobalValue *> Wanted;
  for (Function &Body : *Source)
    if (Function *Own = M->getFunction(Body.getName());
        Body.hasAvailableExternallyLinkage() && Own && Own->isDeclaration())
      Wanted.push_back(&Body);
  auto TakeCallee = [](GlobalValue &Callee, const IRMover::ValueAdder &Add) { Add(Callee); };
  return Wanted.empty() ||
         !errorToBool(IRMover(*M).move(std::move(Source), Wanted, TakeCallee, false));
}

void drt_forget_type_identifiers(Module *M) {
  DebugInfoFinder Finder;
  Finder.processModule(*M);
  for (DIType *Type : Finder.types()) {
    auto *Composite = dyn_cast<DICompositeType>(Type);
    if (!Composite || !Composite->getRawIdentifier())
      continue;
    // Its position depends on the version of LLVM. The name, which may be equal, comes before it.
    unsigned Index = Composite->getNumOperands() - 1;
    while (Composite->getOperand(Index) != Composite->getRawIdentifier())
      --Index;
    Composite->replaceOperandWith(Index, nullptr);
  }
}

void drt_erase_kept_variables(Module *M, GlobalVariable **Variables, size_t Count) {
  ArrayRef<GlobalVariable *> All(Variables, Count);
  removeFromUsedLists(*M, [&](Constant *C) { return is_contained(All, C); });
  for (GlobalVariable *Variable : All) {
    Variable->removeDeadConstantUsers();
    if (Variable->use_empty())
      Variable->eraseFromParent();
  }
}

void drt_keep_only_symbols(Module *M) {
  for (NamedMDNode &Node : make_early_inc_range(M->named_metadata()))
    Node.eraseFromParent();
  for (GlobalVariable &List : make_early_inc_range(M->globals()))
    if (List.hasAppendingLinkage())
      List.eraseFromParent();
  M->setModuleInlineAsm("");
}
}
