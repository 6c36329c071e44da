// A block that is live across a suspension must outlive the frame that made it.
// RUN: %clangxx -std=c++20 -O2 -fpass-plugin=%plugin %s -lgc -o %t
// RUN: %t
#include <coroutine>
#include <gc.h>

struct Task {
  struct promise_type {
    Task get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
    std::suspend_never initial_suspend() { return {}; }
    std::suspend_always final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() {}
    static void *operator new(std::size_t size) { return GC_malloc(size); }
    static void operator delete(void *) {}
  };
  std::coroutine_handle<> handle;
};

volatile int position = 3;
int result;

__attribute__((noinline)) Task remember(int value) {
  int *cells = static_cast<int *>(GC_malloc(8 * sizeof(int)));
  cells[position] = value;
  co_await std::suspend_always{};
  result += cells[position];
}

int main() {
  GC_INIT();
  Task first = remember(40), second = remember(2);
  first.handle.resume();
  second.handle.resume();
  return result != 42;
}
