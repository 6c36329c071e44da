// Run-time sizes: a matrix that `finally` and `scope (exit)` read, with debug info.
// RUN: %ldc --plugin=%plugin -O3 -g --singleobj %s %S/support/meter.d %harness -of=%t && %t
import meter;

pragma(inline, false) void fill(int[][] matrix, int seed)
{
    if (seed < 0)
        throw new Exception("negative seed");
    foreach (y, row; matrix)
        foreach (x, ref cell; row)
            cell = cast(int)(seed + x * y);
}

pragma(inline, false) long hot(uint rounds)
{
    long total;
    foreach (i; 0 .. rounds)
    {
        auto matrix = new int[][](2 + i % 3, 1 + i % 4);
        scope (exit)
            total += matrix[0][0];
        try
            fill(matrix, i);
        finally
            total += matrix[$ - 1][$ - 1];
    }
    return total;
}

int main() { return allocatesAtMost!hot(0); }
