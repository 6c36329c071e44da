// Needs no C library. `check` returns 0 if the results are right and only one block came from the heap.
typedef __SIZE_TYPE__ size_t;

void *GC_malloc(size_t);
int heap_blocks(void);

struct node {
  struct node *next;
  int value;
};

static volatile int three = 3;
struct node *volatile kept;

__attribute__((noinline)) struct node *make(int value) {
  struct node *node = GC_malloc(sizeof *node);
  node->value = value;
  return node;
}

__attribute__((noinline)) static int list(void) {
  struct node *head = 0;
  for (int i = 1; i <= three; i++) {
    struct node *node = GC_malloc(sizeof *node);
    *node = (struct node){head, i};
    head = node;
  }
  int sum = 0;
  for (; head; head = head->next)
    sum += head->value;
  return sum;
}

__attribute__((noinline)) static int array(void) {
  int *cells = GC_malloc((three + 1) * sizeof *cells);
  cells[three] = 5;
  return cells[three] + cells[three - 1];
}

// On a 32-bit target an `unsigned` can hold the pointer.
__attribute__((noinline)) static void publish_as_integer(void) {
  struct node *node = GC_malloc(sizeof *node);
  node->value = 9;
  *(volatile __UINTPTR_TYPE__ *)&kept = (__UINTPTR_TYPE__)node;
}

int check(void) {
  publish_as_integer();
  if (list() != 6 || array() != 5 || make(three)->value != 3 || kept->value != 9)
    return 1;
  return heap_blocks() == 1 ? 0 : 2;
}
