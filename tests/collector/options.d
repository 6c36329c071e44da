// `--DRT-gcopt` and `rt_options` keep their meaning.
//
// RUN: %ldc %s %S/Inputs/probe.d %collector -of=%t
// RUN: %t | FileCheck %s --check-prefixes=OURS,OFTEN,CLEAN
// RUN: %t --DRT-gcopt=parallel:0 | FileCheck %s --check-prefixes=OURS,OFTEN,ALONE
// RUN: %t --DRT-gcopt=disable:1 | FileCheck %s --check-prefixes=OURS,NEVER
// RUN: %t --DRT-gcopt=initReserve:100 | FileCheck %s --check-prefixes=OURS,NEVER
// RUN: %t --DRT-gcopt=minPoolSize:100 | FileCheck %s --check-prefixes=OURS,NEVER
// RUN: %t --DRT-gcopt=heapSizeFactor:100 | FileCheck %s --check-prefixes=OURS,SELDOM
// RUN: %t --DRT-gcopt=profile:1 | FileCheck %s --check-prefixes=OURS,PROFILE
// RUN: %t --DRT-gcopt=gc:drtopt-check | FileCheck %s --check-prefixes=OURS,POISONED
// RUN: %t --DRT-gcopt=gc:conservative | FileCheck %s --check-prefix=DRUNTIME
// RUN: %t --DRT-gcopt=gc:precise | FileCheck %s --check-prefix=DRUNTIME
// RUN: %t --DRT-gcopt=fork:1 | FileCheck %s --check-prefix=DRUNTIME
// RUN: %t --DRT-gcopt=gc:manual | FileCheck %s --check-prefix=MANUAL
//
// RUN: %ldc -d-version=Chooses -link-defaultlib-shared %s %S/Inputs/probe.d %collector -of=%t.chooses
// RUN: %t.chooses | FileCheck %s --check-prefix=MANUAL
// RUN: %t.chooses --DRT-gcopt=gc:drtopt | FileCheck %s --check-prefixes=OURS,OFTEN
//
// OURS: drtopt_gc.Collector
// DRUNTIME: ConservativeGC
// MANUAL: ManualGC
// OFTEN: collections: {{[1-9][0-9]$}}
// SELDOM: collections: {{[1-3]$}}
// NEVER: collections: 0
// ALONE: threads: 1
// CLEAN: freed: 7
// POISONED: freed: db
// PROFILE: GC summary: {{ *[0-9]+}} MB, {{ *[1-9][0-9]}} GC
import core.memory : GC;
import core.stdc.stdio : printf;
import core.sys.posix.sys.stat : stat, stat_t;
import probe;

version (Chooses) extern (C) __gshared string[] rt_options = ["gcopt=gc:manual"];

__gshared void*[30_000] kept;

void main()
{
    printf("%.*s\n", cast(int) collectorName.length, collectorName.ptr);
    foreach (index; 0 .. 1_000_000)
        kept[index % $] = GC.malloc(64);
    printf("collections: %zu\n", GC.profileStats.numCollections);
    stat_t tasks;
    stat("/proc/self/task", &tasks);
    printf("threads: %d\n", cast(int) tasks.st_nlink - 2);

    auto block = cast(ubyte*) GC.malloc(64, GC.BlkAttr.NO_SCAN);
    block[40] = 7;
    GC.free(block);
    printf("freed: %x\n", block[40]);
}
