// A literal in a template has one address in all modules, also where its body is pinned.
// RUN: %ldc --plugin=%plugin -O3 -c %s -of=%t.library.o
// RUN: %ldc --plugin=%plugin -O3 -I%S %S/Inputs/compare_lambdas.d %t.library.o -od=%t.objects -of=%t
// RUN: %t
module pin_keeps_lambda_address;

alias Handler = int function(int*);

Handler handler()()
{
    return (int* count) {
        pragma(inline, false);
        int hash;
        foreach (i; 0 .. *count)
            hash = hash * 31 + i;
        return hash;
    };
}

pragma(inline, false) Handler libraryHandler() { return handler(); }

int use(int count) { return handler()(new int(count)); }
