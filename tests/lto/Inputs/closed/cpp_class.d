// A C++ class and a D class that one template declares under one name. Only the C++ one keeps its argument.
import harness;

__gshared int* kept;

template Sink(bool isCpp)
{
    static if (isCpp)
        extern (C++) class Sink
        {
            // These put `put` where a D class has its first method.
            static foreach (name; "abcde") mixin("void " ~ name ~ "() {}");
            int put(int* cell) { kept = cell; return 0; }
        }
    else
        class Sink { int put(int* cell) { return *cell; } }
}

__gshared Sink!true[2] keepers;
__gshared Sink!false reader;

pragma(inline, false) int send(int value) { return keepers[value % 2].put(new int(value)); }

int main(string[] args)
{
    keepers = [new Sink!true, new Sink!true];
    reader = new Sink!false;
    send(41 + cast(int) args.length);
    recycleHeap();
    expect("kept", reader.put(kept), 42);
    return verdict();
}
