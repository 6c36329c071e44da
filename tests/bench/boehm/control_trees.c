// Control: every node outlives the function that makes it. This must not get slower.
#include <gc.h>
#include <stdio.h>

struct tree {
  struct tree *left, *right;
} *kept[4];

static struct tree *grow(int depth) {
  struct tree *tree = GC_NEW(struct tree);
  if (depth > 0) {
    tree->left = grow(depth - 1);
    tree->right = grow(depth - 1);
  }
  return tree;
}

static int size(const struct tree *tree) {
  return tree->left ? 1 + size(tree->left) + size(tree->right) : 1;
}

int main(int argc, char **argv) {
  long sum = 0;
  for (int i = 0; i < 200 * argc; i++) {
    kept[i % 4] = grow(13);
    sum += size(kept[i % 4]);
  }
  printf("%ld\n", sum);
}
