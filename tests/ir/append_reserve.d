// An array is allocated once if its loop's trip count is known and each round appends.
// RUN: rm -f %t.log
// RUN: env 'DRTOPT=verify-each;log=%t.log' %ldc --plugin=%plugin -O2 -release -c %s -of=%t.o
// RUN: grep append-reserve %t.log | cut -f5 | FileCheck %s --match-full-lines --implicit-check-not={{.}}
extern (C):

bool again() nothrow;
void may_throw();

// CHECK: counted
int[] counted(int n)
{
    int[] all;
    foreach (i; 0 .. n)
        all ~= i;
    return all;
}

int[] filtered(int n)
{
    int[] all;
    foreach (i; 0 .. n)
        if (again())
            all ~= i;
    return all;
}

int[] cut_short(int n)
{
    int[] all;
    foreach (i; 0 .. n)
    {
        all ~= i;
        if (!again())
            break;
    }
    return all;
}

int[] interrupted(int n)
{
    int[] all;
    foreach (i; 0 .. n)
    {
        all ~= i;
        may_throw();
    }
    return all;
}
