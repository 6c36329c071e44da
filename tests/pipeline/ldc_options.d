// ldc2 takes options from DRTOPT alone: it reads its command line before it loads a plugin.
//
// DEFINE: %{compile} = %ldc -O2 --plugin=%plugin %s -c -of=%t.o
// RUN: env DRTOPT=stats %{compile} 2>&1 | grep -x 'drtopt: 1 fixed'
// RUN: env 'DRTOPT=stats;no-dgc2stack' %{compile} 2>&1 | not grep fixed
//
// RUN: env DRTOPT=phases %{compile} 2> %t.phases
// RUN: sed -n 's/.* phase \([0-9]*\) dgc2stack/DRTOPT=stats;off-phase=\1/p' %t.phases > %t.setting
// RUN: count 1 < %t.setting
// RUN: xargs -a %t.setting -I{} env {} %{compile} 2>&1 | not grep fixed
//
// RUN: rm %t.o
// RUN: not env DRTOPT=chek %{compile} 2> %t.log
// RUN: not test -e %t.o
// RUN: count 1 < %t.log
// RUN: FileCheck %s < %t.log
// CHECK: drtopt: in DRTOPT: unknown option `chek`; the nearest is `check`

pragma(inline, false) int read(const int* box) { return *box; }

int twice(int value) { return 2 * read(new int(value)); }
