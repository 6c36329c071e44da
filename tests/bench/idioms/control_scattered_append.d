// Control: each call appends once, to one of many arrays, so there is no capacity worth caching.
// This must not get slower.
import core.stdc.stdio : printf;

pragma(inline, false) void record(ref int[] bucket, int value) { bucket ~= value; }

void main(string[] args)
{
    long sum;
    foreach (round; 0 .. 20 * args.length)
    {
        auto buckets = new int[][4096];
        foreach (uint i; 0 .. 250_000)
            record(buckets[i * 2_654_435_761u >> 20], i);
        foreach (bucket; buckets)
            sum += bucket.length + bucket[$ / 2];
    }
    printf("%lld\n", sum);
}
