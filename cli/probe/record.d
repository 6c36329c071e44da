/// Linked into the programs that `drtopt compare` and `drtopt profile` build: reports what a run used.
///
/// It writes to a shared mapping of the file that DRTOPT_RECORD names, so that whatever stops the program, what was
/// written stays, and no signal handler is needed. src/experiment/record.rs reads the file.
module drtopt_probe.record;

import core.atomic : atomicFetchAdd, atomicStore;
import core.memory : GC;
import core.stdc.stdio : fclose, fgets, fopen, sscanf;
import core.stdc.stdlib : atexit, getenv;
import core.sys.posix.fcntl : O_RDWR, open;
import core.sys.posix.stdlib : unsetenv;
import core.sys.posix.sys.mman;
import core.sys.posix.unistd : close, getpid, lseek;

struct Header
{
    ulong usedWords, exited, gcBytes, peakBytes, collections, collectionNanoseconds;
}

/// An entry is its length in words, its kind, and then what the kind says.
enum Kind : ulong
{
    /// Load bias, first address, last address, then the path, a byte in each word.
    object = 1,
    /// Bytes and calls as doubles, then return addresses, innermost first.
    allocation,
    /// Timer periods, the interrupted address, and the return address if that is in a leaf function.
    tick,
}

/// Null unless the command started this process.
__gshared Header* header;
private __gshared ulong[] entries;
private __gshared int owner;
private bool threadIsCounted;

/// Safe in a signal handler. What does not fit is dropped.
void append(Kind kind, scope const ulong[] words) nothrow @nogc
{
    const start = atomicFetchAdd(header.usedWords, words.length + 2);
    if (start + words.length + 2 > entries.length)
        return;
    entries[start] = words.length + 2;
    entries[start + 2 .. start + 2 + words.length] = words;
    atomicStore(entries[start + 1], kind);
}

void noteCollections() nothrow @nogc
{
    const statistics = GC.profileStats;
    header.collections = statistics.numCollections;
    header.collectionNanoseconds = statistics.totalCollectionTime.total!"nsecs";
}

private void countThread() nothrow
{
    if (!header || threadIsCounted || getpid() != owner)
        return;
    threadIsCounted = true;
    atomicFetchAdd(header.gcBytes, GC.allocatedInCurrentThread);
    noteCollections();
}

/// The peak in `getrusage` would include that of the process which started this one.
private ulong peakBytes() nothrow @nogc
{
    auto status = fopen("/proc/self/status", "r");
    if (!status)
        return 0;
    scope (exit) fclose(status);
    char[256] line;
    ulong kilobytes;
    while (fgets(line.ptr, line.length, status) && sscanf(line.ptr, "VmHWM: %llu", &kilobytes) != 1) {}
    return kilobytes * 1024;
}

private extern (C) void drtopt_probe_finish() nothrow
{
    if (getpid() != owner)
        return;
    // C's `exit` runs no module destructor.
    countThread();
    header.peakBytes = peakBytes();
    header.exited = 1;
}

pragma(crt_constructor) private extern (C) void drtopt_probe_start() nothrow @nogc
{
    const path = getenv("DRTOPT_RECORD");
    const file = path ? open(path, O_RDWR) : -1;
    if (file < 0)
        return;
    // Programs that this one starts have addresses of their own.
    unsetenv("DRTOPT_RECORD");
    enum fromEnd = 2;
    const size = cast(size_t) lseek(file, 0, fromEnd);
    auto memory = mmap(null, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    close(file);
    if (memory == MAP_FAILED)
        return;
    header = cast(Header*) memory;
    entries = cast(ulong[]) memory[Header.sizeof .. size];
    owner = getpid();
    atexit(&drtopt_probe_finish);
}

static ~this()
{
    countThread();
}
