// With `profile`, a program appends the calls and bytes of each site that is left on the heap.
// RUN: rm -f %t.profile
// RUN: env 'DRTOPT=verify-each;profile=%t.profile' %ldc --plugin=%plugin -O2 -g %s -od=%t.objects -of=%t
// RUN: %t && %t
// RUN: FileCheck %s --implicit-check-not=profile.d < %t.profile
__gshared int[] kept;

// CHECK: # drtopt profile 2
// CHECK-NEXT: {{^}}5 200 {{.*}}profile.d:[[#LINE:@LINE + 3]]:{{[0-9]+}} {{.*}}escapes
// CHECK: # drtopt profile 2
// CHECK-NEXT: {{^}}5 200 {{.*}}profile.d:[[#LINE]]:
pragma(inline, false) void escapes() { kept = new int[10]; }

pragma(inline, false) int promoted(size_t i) { return (new int[10])[i]; }

pragma(inline, false) void neverRuns() { kept = new int[3]; }

int main(string[] arguments)
{
    foreach (i; 0 .. 5)
        escapes();
    return promoted(arguments.length);
}
