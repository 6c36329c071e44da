// A small function whose allocation is on a cold path stays inlinable until the link.
// RUN: %ldc --plugin=%plugin -O3 -release -flto=full %save_ldc_remarks -output-ll %s -of=%t.ll
// RUN: FileCheck %s < %t.ll && %print_remarks | grep left-to-link
// RUN: %ldc --plugin=%plugin -O3 -release -flto=thin %save_ldc_remarks -output-ll %s -of=%t.ll
// RUN: FileCheck %s < %t.ll && %print_remarks | grep left-to-link
struct Miss { size_t at, length; }

pragma(inline, false) int fallback(const Miss* miss) { return cast(int) (miss.at % (miss.length + 1)); }

// CHECK: define {{.*}}@element({{.*}} #[[ATTRIBUTES:[0-9]+]]
// CHECK: attributes #[[ATTRIBUTES]] =
// CHECK-NOT: noinline
// CHECK-SAME: }
extern (C) int element(const(int)* all, size_t length, size_t i)
{
    return i < length ? all[i] : fallback(new Miss(i, length));
}
