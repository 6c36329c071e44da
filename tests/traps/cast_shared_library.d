// Rule: a cast succeeds for an object made by a shared library that has its own copy of the class.
// Aims at: cast
// RUN: %ldc -O2 --plugin=%plugin -d-version=Library -shared -link-defaultlib-shared -fvisibility=hidden %s -of=%t.so
// RUN: %ldc -O2 --plugin=%plugin -d-version=Client -link-defaultlib-shared %s %harness %t.so -od=%t.client.objects -of=%t.client
// RUN: %t.client | diff - %S/support/ok.txt

class Root { }
class Open : Root { }
final class Closed : Root { }

version (Client)
    extern (C) Root make(int which);
else
    export extern (C) Root make(int which) { return which == 0 ? new Root : which == 1 ? new Open : new Closed; }

version (Library) { } else:

import harness;

pragma(inline, false) int subject(Root object) { return (cast(Open) object !is null) * 10 + (cast(Closed) object !is null); }

int main(string[] args)
{
    const one = cast(int) args.length;
    version (Client)
        expect("the library has its own ClassInfo", typeid(make(2)) is typeid(Closed), false);
    expect("base class", subject(make(one - 1)), 0);
    expect("open class", subject(make(one)), 10);
    expect("final class", subject(make(one + 1)), 1);
    return verdict();
}
