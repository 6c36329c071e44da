// A lookup reuses an earlier answer only if nothing between them can change the table or the key.
// RUN: %ldc --plugin=%plugin -O2 -release %save_ldc_remarks -c %s -of=%t.o
// RUN: %print_remarks | grep ' lookup:' | FileCheck %s --check-prefix=REMARK --implicit-check-not='=>'
extern (C):

void unknown();

void test_then_update(ref int[string] table, string key)
{
    // REMARK: => test_then_update:{{[0-9]+}} lookup:
    if (key !in table)
        return;
    table[key] = 1;
}

bool call_between(int[int] table, int key)
{
    if (key !in table)
        return false;
    unknown();
    return (key in table) !is null;
}

bool removed_between(int[int] table, int[int] other, int key)
{
    if (key !in table)
        return false;
    other.remove(3);
    return (key in table) !is null;
}

void key_changes(ref int[int] table, ref int key, int* other)
{
    if (key !in table)
        return;
    *other = 1;
    table[key] = 1;
}

bool contents_of_key_change(int[string] table, char[] key, char* other)
{
    if (key !in table)
        return false;
    *other = 'x';
    return (key in table) !is null;
}

struct Counting
{
    int value;
    extern (D) size_t toHash() const nothrow @trusted { __gshared size_t calls; ++calls; return value; }
    extern (D) bool opEquals(ref const Counting other) const { return value == other.value; }
}

bool hash_has_effects(int[Counting] table, Counting key) { return key in table && key in table; }

// NaN does not equal itself, so an inserted key need not be found.
bool key_is_floating(ref int[double] table, double key)
{
    table[key] = 1;
    return (key in table) !is null;
}
