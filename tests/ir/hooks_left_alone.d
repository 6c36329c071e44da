// Each hook is lowered in its first function, and must stay as it is in the second.
// RUN: %ldc --plugin=%plugin -O2 -release -output-ll %s -of=%t.ll && FileCheck %s < %t.ll
extern (C):

// CHECK-LABEL: define {{.*}}@reserves(
// CHECK: @drtopt.v1.reserve.
void reserves(ref int[] all) { all.reserve(8); }

// CHECK-LABEL: define {{.*}}@reports_capacity(
// CHECK-NOT: @drtopt.
// CHECK: {{^}}}
size_t reports_capacity(ref int[] all) { return all.reserve(8); }

// CHECK-LABEL: define {{.*}}@character(
// CHECK: @drtopt.v1.grow._d_arrayappendcd
void character(ref char[] text, dchar letter) { text ~= letter; }

// CHECK-LABEL: define {{.*}}@character_with_handler(
// CHECK-NOT: @drtopt.
// CHECK: invoke {{.*}}@_d_arrayappendcd
bool character_with_handler(ref char[] text, dchar letter)
{
    try
        text ~= letter;
    catch (Throwable)
        return false;
    return true;
}

// CHECK-LABEL: define {{.*}}@two_dimensions(
// CHECK-NOT: _d_newarraymTX
// CHECK: {{^}}}
int[][] two_dimensions(size_t n) { return new int[][](n, n); }

// CHECK-LABEL: define {{.*}}@five_dimensions(
// CHECK: {{call|invoke}} {{.*}}_d_newarraymTX
int[][][][][] five_dimensions(size_t n) { return new int[][][][][](n, n, n, n, n); }
