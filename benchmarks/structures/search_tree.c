// A binary search tree, with a global invariant.
//
// options: --type 'struct tree' --invariant tree_ok --operation check_insert --operation check_erase
// small: --height 3 --values 0..4
// BUG=1 invariant: erase takes the right child for the successor, and never reads the key that is then out of order
// BUG=2 invariant: insert adds a key that is there
// BUG=3 assertion: erase looks on the wrong side
#include <assert.h>
#include <stdlib.h>

struct node {
  int key;
  struct node *left, *right;
};

struct tree {
  struct node *root;
};

static int lies_between(const struct node *node, const struct node *low, const struct node *high) {
  if (node == NULL) return 1;
  if (low != NULL && node->key <= low->key) return 0;
  if (high != NULL && node->key >= high->key) return 0;
  return lies_between(node->left, low, node) && lies_between(node->right, node, high);
}

int tree_ok(const struct tree *tree) { return lies_between(tree->root, NULL, NULL); }

int contains(const struct tree *tree, int key) {
  const struct node *node = tree->root;
  while (node != NULL && node->key != key) node = key < node->key ? node->left : node->right;
  return node != NULL;
}

void insert(struct tree *tree, int key) {
  struct node **place = &tree->root;
  while (*place != NULL) {
#if BUG != 2
    if (key == (*place)->key) return;
#endif
    place = key < (*place)->key ? &(*place)->left : &(*place)->right;
  }
  *place = calloc(1, sizeof **place);
  (*place)->key = key;
}

void erase(struct tree *tree, int key) {
  struct node **place = &tree->root;
  while (*place != NULL && (*place)->key != key) {
#if BUG == 3
    place = key > (*place)->key ? &(*place)->left : &(*place)->right;
#else
    place = key < (*place)->key ? &(*place)->left : &(*place)->right;
#endif
  }
  struct node *node = *place;
  if (node == NULL) return;
  if (node->left != NULL && node->right != NULL) {
    place = &node->right;
#if BUG != 1
    while ((*place)->left != NULL) place = &(*place)->left;
#endif
    node->key = (*place)->key;
    node = *place;
  }
  *place = node->left != NULL ? node->left : node->right;
  free(node);
}

void check_insert(struct tree *tree, int key) {
  insert(tree, key);
  assert(contains(tree, key));
}

void check_erase(struct tree *tree, int key) {
  erase(tree, key);
  assert(!contains(tree, key));
}
