// A callback's context, handed to a non-inlined, recursive function that only passes it on.
#include <gc.h>
#include <stdio.h>

struct node {
  int value;
  struct node *left, *right;
};
struct counter {
  int limit, count;
};

__attribute__((noinline)) void visit(struct node *node, void (*action)(void *, int),
                                     void *context) {
  if (!node)
    return;
  visit(node->left, action, context);
  action(context, node->value);
  visit(node->right, action, context);
}

static void count(void *context, int value) {
  struct counter *counter = context;
  counter->count += value > counter->limit;
}

__attribute__((noinline)) int count_above(struct node *root, int limit) {
  struct counter *counter = GC_NEW(struct counter);
  counter->limit = limit;
  visit(root, count, counter);
  return counter->count;
}

int main(int argc, char **argv) {
  static struct node left = {2}, right = {9}, root = {5, &left, &right};
  long sum = 0;
  for (int i = 0; i < 10000000 * argc; i++)
    sum += count_above(&root, i % 10);
  printf("%ld\n", sum);
}
