/// Runs a hot function, and checks its result and what it took from the collector.
/// The right result comes from the compiler's interpreter, which no pass can affect.
module meter;

import core.memory : GC;
import core.stdc.stdio : printf;
import core.volatile : volatileLoad;
import harness;

/// Fails if `hot(rounds)` allocates more than `limit` bytes.
int allocatesAtMost(alias hot, uint rounds = 256)(ulong limit)
{
    return measure!(hot, rounds, () => GC.allocatedInCurrentThread)(limit);
}

/// Fails if `hot(rounds)` leaves more than `limit` bytes for a collection to find.
int leavesAtMost(alias hot, uint rounds = 16)(ulong limit)
{
    GC.disable();
    return measure!(hot, rounds, () => GC.stats.usedSize)(limit);
}

private int measure(alias hot, uint rounds, alias gauge)(ulong limit)
{
    enum want = hot(rounds);
    __gshared uint opaqueRounds = rounds;
    const before = gauge();
    const got = hot(volatileLoad(&opaqueRounds));
    const bytes = gauge() - before;
    printf("%llu bytes, of at most %llu\n", bytes, limit);
    expect("result", got, want);
    expect("within the limit", bytes <= limit, true);
    return verdict();
}
