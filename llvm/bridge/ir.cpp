// Queries on IR, and edits of it.
#include "bridge.h"

#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/GetElementPtrTypeIterator.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/Support/KnownBits.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/CallPromotionUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/CodeExtractor.h"
#include "llvm/Transforms/Utils/Local.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"
#include "llvm/Transforms/Utils/PromoteMemToReg.h"

#include <numeric>

using namespace llvm;

extern "C" {

// The constant part of an address computation, and the gcd of its variable steps.
void drt_gep_offset(GEPOperator *GEP, const DataLayout *DL, int64_t *Offset, uint64_t *Stride) {
  uint64_t Sum = 0;
  *Stride = 0;
  for (auto It = gep_type_begin(GEP), End = gep_type_end(GEP); It != End; ++It) {
    auto *Index = dyn_cast<ConstantInt>(It.getOperand());
    TypeSize Step = DL->getTypeAllocSize(It.getIndexedType());
    StructType *Struct = It.getStructTypeOrNull();
    if (Step.isScalable() || (Struct && !Index))
      *Stride = 1;
    else if (Struct)
      Sum += DL->getStructLayout(Struct)->getElementOffset(Index->getZExtValue());
    else if (Index)
      Sum += Index->getValue().sextOrTrunc(64).getZExtValue() * Step.getFixedValue();
    else
      *Stride = std::gcd(*Stride,
                         Step.getFixedValue() << std::min(
                             computeKnownBits(It.getOperand(), *DL).countMinTrailingZeros(), 8U));
  }
  *Offset = static_cast<int64_t>(Sum);
}

Value *drt_strip_offsets(Value *V, const DataLayout *DL, int64_t *Offset) {
  APInt Sum(DL->getIndexTypeSizeInBits(V->getType()), 0);
  Value *Base = V->stripAndAccumulateConstantOffsets(*DL, Sum, true);
  *Offset = Sum.getSExtValue();
  return Base;
}

Value *drt_underlying_object(Value *V) { return getUnderlyingObject(V); }

uint64_t drt_unsigned_maximum(Value *V, const DataLayout *DL) {
  return computeKnownBits(V, *DL).getMaxValue().getLimitedValue();
}

Constant *drt_definitive_initializer(GlobalVariable *G) {
  return G->hasDefinitiveInitializer() ? G->getInitializer() : nullptr;
}

Constant *drt_fold_load(Constant *From, Type *Ty, int64_t Offset, const DataLayout *DL) {
  return ConstantFoldLoadFromConst(From, Ty, APInt(64, Offset, true), *DL);
}

bool drt_has_exact_definition(GlobalValue *G) { return G->hasExactDefinition(); }
bool drt_is_interposable(GlobalValue *G) { return G->isInterposable(); }
bool drt_is_promotable(AllocaInst *A) { return isAllocaPromotable(A); }
bool drt_has_address(BasicBlock *B) { return B->hasAddressTaken(); }
unsigned drt_stack_address_space(const DataLayout *DL) { return DL->getAllocaAddrSpace(); }
bool drt_is_scalable(Type *Ty) { return Ty->isScalableTy(); }
bool drt_is_must_tail(CallBase *Call) { return Call->isMustTailCall(); }
bool drt_only_reads_memory(CallBase *Call) { return Call->onlyReadsMemory(); }
void drt_set_only_reads_memory(CallBase *Call) { Call->setOnlyReadsMemory(); }
void drt_set_does_not_access_memory(CallBase *Call) { Call->setDoesNotAccessMemory(); }
bool drt_does_not_capture(CallBase *Call, unsigned Arg) { return Call->doesNotCapture(Arg); }
bool drt_only_reads_argument(CallBase *Call, unsigned Arg) { return Call->onlyReadsMemory(Arg); }
bool drt_has_bundles(CallBase *Call) { return Call->hasOperandBundles(); }
bool drt_may_write(Instruction *I) { return I->mayWriteToMemory(); }
bool drt_is_atomic(Instruction *I) { return I->isAtomic(); }
bool drt_is_volatile(Instruction *I) { return I->isVolatile(); }
bool drt_is_assume_like(Instruction *I) { return isAssumeLikeIntrinsic(I); }

Instruction *drt_first_insertion_point(BasicBlock *B) {
  auto It = B->getFirstInsertionPt();
  return It == B->end() ? nullptr : &*It;
}

BasicBlock *drt_split_before(Instruction *I) { return I->getParent()->splitBasicBlock(I); }

// Puts a block of its own on the edges from `From` to `To`.
BasicBlock *drt_split_edge(BasicBlock *From, BasicBlock *To) {
  return SplitBlockPredecessors(To, {From}, "");
}

void drt_erase(Instruction *I) {
  if (auto *Invoke = dyn_cast<InvokeInst>(I))
    I = changeToCall(Invoke);
  I->eraseFromParent();
}

void drt_keep_loop_plain(Instruction *Latch) {
  LLVMContext &Context = Latch->getContext();
  MDNode *Rule = MDNode::get(Context, MDString::get(Context, "llvm.loop.disable_nonforced"));
  MDNode *Loop = MDNode::getDistinct(Context, {nullptr, Rule});
  Loop->replaceOperandWith(0, Loop);
  Latch->setMetadata(LLVMContext::MD_loop, Loop);
}

AllocaInst *drt_demote(Instruction *I) { return DemoteRegToStack(*I); }

// A copy of `F` in its module, with `Count` more parameters.
Function *drt_clone_function(Function *F, Type **Extra, size_t Count) {
  SmallVector<Type *> Params(F->getFunctionType()->params());
  Params.append(Extra, Extra + Count);
  auto *Ty = FunctionType::get(F->getReturnType(), Params, F->isVarArg());
  Function *Copy =
      Function::Create(Ty, GlobalValue::ExternalLinkage, F->getAddressSpace(), "", F->getParent());
  ValueToValueMapTy Map;
  for (Argument &Arg : F->args())
    Map[&Arg] = Copy->getArg(Arg.getArgNo());
  SmallVector<ReturnInst *> Returns;
  CloneFunctionInto(Copy, F, Map, CloneFunctionChangeType::LocalChangesOnly, Returns);
  return Copy;
}

// Moves the basic blocks to a new function, whose last `Outputs` parameters receive results.
CallBase *drt_outline(BasicBlock **Blocks, size_t Count, unsigned *Outputs) {
  CodeExtractorAnalysisCache Cache(*Blocks[0]->getParent());
  SetVector<Value *> In;
  SetVector<Value *> Out;
  Function *Part = CodeExtractor({Blocks, Count}).extractCodeRegion(Cache, In, Out);
  *Outputs = Out.size();
  return Part ? cast<CallBase>(Part->user_back()) : nullptr;
}

// Moves the body of `From` to `To`, whose parameters are its first ones.
void drt_move_body(Function *From, Function *To) {
  To->copyAttributesFrom(From);
  To->setAttributes(
      AttributeList::get(To->getContext(), From->getAttributes().getFnAttrs(), {}, {}));
  To->copyMetadata(From, 0);
  To->splice(To->begin(), From);
  for (Argument &Arg : To->args())
    From->getArg(Arg.getArgNo())->replaceAllUsesWith(&Arg);
}

Value *drt_named_global(Module *M, Text Name) { return M->getNamedValue(ref(Name)); }

// Replaces `Call` by a call of `Callee` with other arguments.
CallBase *drt_redirect_call(CallBase *Call, Function *Callee, Value **Values, size_t Count,
                            bool KeepAttributes) {
  ArrayRef<Value *> Args(Values, Count);
  IRBuilder<> B(Call);
  CallBase *New = nullptr;
  if (auto *Invoke = dyn_cast<InvokeInst>(Call))
    New = B.CreateInvoke(Callee, Invoke->getNormalDest(), Invoke->getUnwindDest(), Args);
  else
    New = B.CreateCall(Callee, Args);
  New->setCallingConv(Callee->getCallingConv());
  if (KeepAttributes)
    New->setAttributes(Call->getAttributes());
  if (New->getType() == Call->getType())
    Call->replaceAllUsesWith(New);
  Call->eraseFromParent();
  return New;
}

// Guards an indirect call with a test for `Callee`, and returns the direct call.
CallBase *drt_guard_call(CallBase *Call, Function *Callee, uint32_t Hit, uint32_t Miss) {
  return &promoteCallWithIfThenElse(*Call, Callee,
                                    MDBuilder(Call->getContext()).createBranchWeights(Hit, Miss));
}

void drt_delete_body(Function *F) { F->deleteBody(); }
void drt_copy_symbol_properties(GlobalAlias *To, Function *From) {
  To->setVisibility(From->getVisibility());
  To->setUnnamedAddr(From->getUnnamedAddr());
  To->setDSOLocal(From->isDSOLocal());
  To->setLinkage(From->getLinkage());
}

void drt_keep(Module *M, GlobalValue **Values, size_t Count) {
  appendToCompilerUsed(*M, {Values, Count});
}

void drt_stop_keeping(Module *M, Constant **Values, size_t Count) {
  SmallPtrSet<Constant *, 32> Released(Values, Values + Count);
  SmallVector<GlobalValue *> Kept;
  GlobalVariable *List = collectUsedGlobalVariables(*M, Kept, true);
  if (!List)
    return;
  List->eraseFromParent();
  erase_if(Kept, [&](GlobalValue *G) { return Released.contains(G->getAliaseeObject()); });
  appendToCompilerUsed(*M, Kept);
  for (Constant *C : Released)
    C->removeDeadConstantUsers();
}

void drt_run_at_exit(Module *M, Function *F) { appendToGlobalDtors(*M, F, 65535); }

// The verifier wants a location on every call in a function with debug info.
void drt_position_before(IRBuilder<> *B, Instruction *I) {
  B->SetInsertPoint(I);
  if (DISubprogram *Scope = I->getFunction()->getSubprogram();
      Scope && !B->getCurrentDebugLocation())
    B->SetCurrentDebugLocation(DILocation::get(I->getContext(), 0, 0, Scope));
}

void drt_build_lifetime(IRBuilder<> *B, AllocaInst *Slot, bool Start) {
#if LLVM_VERSION_MAJOR >= 22
  Start ? B->CreateLifetimeStart(Slot) : B->CreateLifetimeEnd(Slot);
#else
  // AddressSanitizer ignores a marker without a size.
  ConstantInt *Size =
      B->getInt64(Slot->getModule()->getDataLayout().getTypeAllocSize(Slot->getAllocatedType()));
  Start ? B->CreateLifetimeStart(Slot, Size) : B->CreateLifetimeEnd(Slot, Size);
#endif
}

void drt_build_memset(IRBuilder<> *B, Value *To, uint8_t Byte, Value *Size, bool Volatile) {
  B->CreateMemSet(To, B->getInt8(Byte), Size, MaybeAlign(), Volatile);
}

CallInst *drt_build_opaque_use(IRBuilder<> *B, Value *V, bool ReadsMemory) {
  auto *Ty = FunctionType::get(B->getVoidTy(), {V->getType()}, false);
  CallInst *Use = B->CreateCall(InlineAsm::get(Ty, "", "r", true), {V});
  Use->setMemoryEffects(
      MemoryEffects::inaccessibleMemOnly() |
      MemoryEffects::argMemOnly(ReadsMemory ? ModRefInfo::Ref : ModRefInfo::NoModRef));
  Use->setDoesNotThrow();
  Use->addFnAttr(Attribute::WillReturn);
  return Use;
}

void drt_set_branch_weights(Instruction *Branch, uint32_t Taken, uint32_t NotTaken) {
  Branch->setMetadata(LLVMContext::MD_prof,
                      MDBuilder(Branch->getContext()).createBranchWeights(Taken, NotTaken));
}
}
