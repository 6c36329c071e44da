// The tables of extension points in docs/pipeline.md agree with `trace` in ldc2.
//
// DEFINE: %{ldc} = env DRTOPT=trace %ldc -O2 --plugin=%plugin -c %s -of=%t.o
// DEFINE: %{is} = 2>&1 | %python %S/points.py 19
// RUN: %{ldc} %{is} Compile
// RUN: %{ldc} -flto=full %{is} 'Full pre-link'
// RUN: %{ldc} -flto=thin %{is} 'Thin pre-link'

int* box() { return new int; }
