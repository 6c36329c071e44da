// Under full LTO, an Appender in one module takes its buffer from the frame of a caller in another.
// RUN: %ldc -O3 -flto=full --plugin=%plugin -c %S/Inputs/words.d -of=%t.words.o
// DEFINE: %{build} = %ldc_lld -O3 -flto=full --plugin=%plugin -I%S/Inputs %s %t.words.o %harness -of=%t
// RUN: env DRTOPT=verify-each %{build} -L--load-pass-plugin=%plugin && %t stack
// RUN: %{build} && %t heap
import core.memory : GC;
import harness, words;

pragma(inline, false) long last(string line) { return fields(line)[$ - 1].length; }

int main(string[] args)
{
    const before = GC.allocatedInCurrentThread;
    foreach (start; 0 .. 5)
        expect("last field", last("a,bb,ccc"[start .. $]), 3);
    expect("on the stack", GC.allocatedInCurrentThread == before, args[1] == "stack");
    return verdict();
}
