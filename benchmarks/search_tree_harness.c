// The question that `mc structure` answers for search_tree.c, put to a verifier of whole programs: build any tree
// within the bounds, and run one operation on it.
#include "structures/search_tree.c"

#define KEYS ((1 << HEIGHT) - 1)

int __VERIFIER_nondet_int(void);

static int any_key(void) {
  int key = __VERIFIER_nondet_int();
  if (key < 0 || key >= KEYS) exit(0);
  return key;
}

static struct node *any_tree(int height) {
  if (height == 0 || __VERIFIER_nondet_int()) return NULL;
  struct node *node = malloc(sizeof *node);
  node->key = any_key();
  node->left = any_tree(height - 1);
  node->right = any_tree(height - 1);
  return node;
}

int main(void) {
  struct tree tree = {any_tree(HEIGHT)};
  if (!tree_ok(&tree)) return 0;
  if (__VERIFIER_nondet_int()) check_insert(&tree, any_key());
  else check_erase(&tree, any_key());
  assert(tree_ok(&tree));
}
