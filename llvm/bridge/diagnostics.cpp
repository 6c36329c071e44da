// Remarks, errors and source locations.
#include "bridge.h"

#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/Instruction.h"
#include "llvm/Remarks/RemarkStreamer.h"
#include "llvm/Support/Signals.h"

#include <cstdlib>

using namespace llvm;

struct RemarkPart {
  Text Key, Value;
  DILocation *Where;
};

namespace {
template <typename Remark>
void emit(const char *Pass, Text Name, BasicBlock *Block, DILocation *Where,
          ArrayRef<RemarkPart> Parts) {
  Remark R(Pass, ref(Name), DebugLoc(Where), Block);
  for (const RemarkPart &Part : Parts) {
    DiagnosticInfoOptimizationBase::Argument Arg(ref(Part.Key), ref(Part.Value));
    Arg.Loc = DebugLoc(Part.Where);
    R << Arg;
  }
  Block->getContext().diagnose(R);
}
} // namespace

extern "C" {

bool drt_remarks_enabled(LLVMContext *Context, const char *Pass) {
  return Context->getLLVMRemarkStreamer() || Context->getDiagHandlerPtr()->isAnyRemarkEnabled(Pass);
}

void drt_filter_remarks(LLVMContext *Context, const char *Passes) {
  if (remarks::RemarkStreamer *Streamer = Context->getMainRemarkStreamer())
    cantFail(Streamer->setFilter(Passes));
}

void drt_emit_remark(const char *Pass, bool Passed, Text Name, BasicBlock *Block, DILocation *Where,
                     const RemarkPart *Parts, size_t Count) {
  (Passed ? emit<OptimizationRemark> : emit<OptimizationRemarkMissed>)(Pass, Name, Block, Where,
                                                                       {Parts, Count});
}

void drt_emit_error(LLVMContext *Context, Text Message) {
  // opt exits inside its handler, and would leave the output file that it has opened.
  std::atexit(sys::RunInterruptHandlers);
  Context->emitError(ref(Message));
}

Text drt_location_file(DILocation *Where) { return text(Where->getFilename()); }
Text drt_location_function(DILocation *Where) {
  return text(Where->getScope()->getSubprogram()->getLinkageName());
}
}
