// A function whose assembly code defines a label cannot be copied.
// RUN: %ldc --plugin=%plugin -O3 %s -od=%t.objects -of=%t
// RUN: %t
pragma(inline, false) int* make(int value)
{
    int spins = value;
    version (D_InlineAsm_X86_64)
        asm { mov ECX, spins; again: dec ECX; jg again; }
    return new int(value);
}

pragma(inline, false) void each(scope void delegate(int) visit, int count)
{
    version (D_InlineAsm_X86_64)
        asm { mov ECX, count; again: dec ECX; jg again; }
    foreach (i; 0 .. count)
        visit(i);
}

int main(string[] arguments)
{
    int sum;
    each((i) { sum += i; }, cast(int) arguments.length + 3);
    return *make(sum) - 6;
}
