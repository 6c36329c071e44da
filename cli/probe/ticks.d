/// Samples where the program's threads spend processor time.
///
/// Each thread has a timer on its own clock, so one that sleeps or waits is never interrupted.
module drtopt_probe.ticks;

import core.stdc.stdlib : free, malloc;
import core.sys.posix.pthread : pthread_atfork;
import core.sys.posix.signal;
import core.sys.posix.time;
import core.sys.posix.ucontext;
import drtopt_probe.allocations : isSampling;
import drtopt_probe.record;

private:

/// Few programs use it, and it is ignored by default, so it does no harm to one that resets its handlers.
enum tickSignal = SIGURG;
enum periodNanoseconds = 1_000_000;
enum handlerStackBytes = 64 * 1024;

timer_t timer;
bool hasTimer;
void* handlerStack;

extern (C) nothrow @nogc
{
    int gettid();

    void drtopt_probe_tick(int, siginfo_t*, void* context)
    {
        if (isSampling || !hasTimer)
            return;
        const registers = &(cast(ucontext_t*) context).uc_mcontext;
        const periods = 1 + timer_getoverrun(timer);
        version (X86_64)
            const ulong[3] words = [periods, registers.gregs[REG_RIP], *cast(ulong*) registers.gregs[REG_RSP]];
        else version (AArch64)
            const ulong[3] words = [periods, registers.pc, registers.regs[30]];
        else
            static assert(0, "drtopt profile needs x86-64 or AArch64");
        append(Kind.tick, words);
    }

    void drtopt_probe_start_timer()
    {
        enum toOneThread = 4;
        sigevent event = { sigev_signo: tickSignal, sigev_notify: toOneThread };
        event._tid = gettid();
        const itimerspec period = { timespec(0, periodNanoseconds), timespec(0, periodNanoseconds) };
        hasTimer = timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &timer) == 0;
        if (hasTimer)
            timer_settime(timer, 0, &period, null);
    }
}

shared static this()
{
    if (!header)
        return;
    sigaction_t action = { sa_flags: SA_SIGINFO | SA_RESTART | SA_ONSTACK };
    action.sa_sigaction = &drtopt_probe_tick;
    // The collector must not suspend a thread that is on another stack.
    sigfillset(&action.sa_mask);
    sigaction(tickSignal, &action, null);
    pthread_atfork(null, null, &drtopt_probe_start_timer);
}

static this()
{
    if (!header)
        return;
    // A fiber's stack may have no room for a signal.
    stack_t stack;
    if (sigaltstack(null, &stack) == 0 && stack.ss_flags & SS_DISABLE)
    {
        stack = stack_t(handlerStack = malloc(handlerStackBytes), 0, handlerStackBytes);
        sigaltstack(&stack, null);
    }
    drtopt_probe_start_timer();
}

static ~this()
{
    if (hasTimer)
        timer_delete(timer);
    hasTimer = false;
    stack_t stack;
    if (handlerStack && sigaltstack(null, &stack) == 0 && stack.ss_sp == handlerStack)
    {
        stack.ss_flags = SS_DISABLE;
        sigaltstack(&stack, null);
        free(handlerStack);
    }
}
