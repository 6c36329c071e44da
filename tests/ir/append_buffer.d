// A local array grows on the stack only while it is the one reference to its block.
// RUN: %ldc --plugin=%plugin -O2 -release %save_ldc_remarks -output-ll %s -of=%t.ll
// RUN: %print_remarks | grep -E ' (append-buffer|append-reserve|escapes|[a-z]+-array|runtime-hook):' \
// RUN:   | FileCheck %s --check-prefix=REMARK --implicit-check-not='=>'
// RUN: FileCheck %s < %t.ll
import ldc.attributes : llvmAttr;

extern (C):

@llvmAttr("nocallback") void keep(int[]);
@llvmAttr("nocallback") bool again() nothrow;

// CHECK-LABEL: define {{.*}}@local(
// CHECK: alloca [{{[0-9]+}} x i8], align 64
int local(int seed)
{
    int[] all;
    // REMARK: => local:[[#@LINE + 2]] append-buffer:
    do
        all ~= seed++;
    while (again());
    return all[$ / 2];
}

// It leaves as a block that is APPENDABLE and NO_SCAN.
// CHECK-LABEL: define {{.*}}@spills_numbers(
// CHECK: @gc_malloc(i64 {{.*}}, i32 10,
int[] spills_numbers()
{
    int[] all;
    // REMARK: => spills_numbers:[[#@LINE + 2]] append-buffer:
    while (again())
        all ~= 1;
    return all;
}

// CHECK-LABEL: define {{.*}}@spills_pointers(
// CHECK: @gc_malloc(i64 {{.*}}, i32 8,
int*[] spills_pointers(int* item)
{
    int*[] all;
    // REMARK: => spills_pointers:[[#@LINE + 2]] append-buffer:
    while (again())
        all ~= item;
    return all;
}

int earlier_copy_is_live(int seed)
{
    int[] all;
    int sum;
    while (again())
    {
        auto before = all;
        // REMARK: => earlier_copy_is_live:[[#@LINE + 1]] shared-array:
        all ~= seed++;
        sum += before.length ? before[$ - 1] : 0;
    }
    return sum;
}

int callers_array(int[] all)
{
    // REMARK: => callers_array:[[#@LINE + 2]] foreign-array:
    while (again())
        all ~= 1;
    return all[0];
}

void escapes_at_once(int item)
{
    int[] all;
    // REMARK: => escapes_at_once:[[#@LINE + 1]] escapes: {{.*}}passed to keep
    all ~= item;
    keep(all);
}

struct Counted
{
    int value;
    this(this) { again(); }
}

size_t has_postblit(ref Counted item)
{
    Counted[] all;
    // REMARK: => has_postblit:[[#@LINE + 2]] {{runtime-hook|escapes}}:
    while (again())
        all ~= item;
    return all.length;
}
