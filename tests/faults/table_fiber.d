// A cached table adds no thread-local state: another thread may resume a fiber.
// RUN: %ldc --plugin=%plugin -O3 %s -of=%t && %t | grep -x ok
import core.memory : GC;
import core.stdc.stdio : printf;
import core.thread;

enum sides = ["triangle": 3, "square": 4];
__gshared string shape = "square";
__gshared int total;
__gshared ubyte[][] other;

void task()
{
    while (total < 1000)
    {
        auto p = shape in sides;
        total += p ? *p : 100;
        Fiber.yield();
    }
}

void main()
{
    auto fiber = new Fiber(&task, 1 << 18);
    fiber.allowMigration();
    new Thread({ fiber.call(); }).start().join();
    GC.collect();
    foreach (i; 0 .. 20_000) other ~= new ubyte[8 + i % 200];
    fiber.call();
    if (total == 8) printf("ok\n"); else printf("total %d\n", total);
}
