// Rare escapes: an array is saved by `scope (failure)`, and nothing fails.
// RUN: %ldc --plugin=%plugin -O3 --singleobj %s %S/support/meter.d %harness -of=%t && %t
import meter;

__gshared int[] evidence;

pragma(inline, false) int validate(const(int)[] values)
{
    if (values[0] < 0)
        throw new Exception("negative");
    return values[0] + values[$ - 1];
}

pragma(inline, false) long hot(uint rounds)
{
    long total;
    foreach (int i; 0 .. rounds)
    {
        int[] values = [i, i + 1, i * 3];
        scope (failure)
            if (!__ctfe)
                evidence = values;
        total += validate(values);
    }
    return total;
}

int main() { return allocatesAtMost!hot(0); }
