// A red-black tree with parent pointers. Ghost fields make its whole invariant local.
//
// options: --type 'struct tree' --link parent --ghost blacks --ghost least --ghost greatest --invariant tree_ok
// options: --local-invariant node_ok --operation insert --operation erase
// small: --height 3 --values 0..6
// BUG=1 invariant: a rotation does not tell the subtree that it moves of its new parent
// BUG=2 invariant: insert does not straighten a bent pair of red nodes
// BUG=3 invariant: erase does not give the sibling its parent's colour
// BUG=4 invariant: erase does not first rotate a red sibling away
#include <stdbool.h>
#include <stdlib.h>

enum { LEFT, RIGHT };

struct node {
  int key;
  bool is_red;
  struct node *parent, *child[2];
  int blacks, least, greatest;
};

struct tree {
  struct node *root;
};

static bool is_red(const struct node *node) { return node != NULL && node->is_red; }
static int blacks(const struct node *node) { return node == NULL ? 0 : node->blacks; }

int blacks_of(const struct node *node) { return blacks(node->child[LEFT]) + !node->is_red; }
int least_of(const struct node *node) { return node->child[LEFT] ? node->child[LEFT]->least : node->key; }
int greatest_of(const struct node *node) { return node->child[RIGHT] ? node->child[RIGHT]->greatest : node->key; }

bool node_ok(const struct node *node) {
  const struct node *left = node->child[LEFT], *right = node->child[RIGHT];
  if (left != NULL && (left->parent != node || left->greatest >= node->key)) return false;
  if (right != NULL && (right->parent != node || right->least <= node->key)) return false;
  if (node->is_red && (is_red(left) || is_red(right))) return false;
  return blacks(left) == blacks(right);
}

bool tree_ok(const struct tree *tree) {
  return tree->root == NULL || (tree->root->parent == NULL && !tree->root->is_red);
}

static int side_of(const struct node *node) { return node->parent->child[RIGHT] == node; }

static void replace(struct tree *tree, struct node *node, struct node *other) {
  if (node->parent == NULL) tree->root = other;
  else node->parent->child[side_of(node)] = other;
  if (other != NULL) other->parent = node->parent;
}

// The node goes down on the given side.
static void rotate(struct tree *tree, struct node *node, int side) {
  struct node *riser = node->child[!side], *moved = riser->child[side];
  replace(tree, node, riser);
  node->child[!side] = moved;
#if BUG != 1
  if (moved != NULL) moved->parent = node;
#endif
  riser->child[side] = node;
  node->parent = riser;
}

void insert(struct tree *tree, int key) {
  struct node *parent = NULL, **place = &tree->root;
  while (*place != NULL) {
    parent = *place;
    if (key == parent->key) return;
    place = &parent->child[key > parent->key];
  }
  struct node *node = *place = calloc(1, sizeof *node);
  node->key = key;
  node->is_red = true;
  node->parent = parent;
  while (is_red(node->parent)) {
    parent = node->parent;
    int side = side_of(parent);
    struct node *grandparent = parent->parent, *uncle = grandparent->child[!side];
    grandparent->is_red = true;
    if (is_red(uncle)) {
      parent->is_red = uncle->is_red = false;
      node = grandparent;
      continue;
    }
#if BUG != 2
    if (side_of(node) != side) {
      rotate(tree, parent, side);
      parent = node;
    }
#endif
    parent->is_red = false;
    rotate(tree, grandparent, !side);
    break;
  }
  tree->root->is_red = false;
}

// Adds a black node to each path through this black node.
static void add_black(struct tree *tree, struct node *node) {
  while (node->parent != NULL && !node->is_red) {
    int side = side_of(node);
    struct node *parent = node->parent, *sibling = parent->child[!side];
#if BUG != 4
    if (sibling->is_red) {
      sibling->is_red = false;
      parent->is_red = true;
      rotate(tree, parent, side);
      sibling = parent->child[!side];
    }
#endif
    if (!is_red(sibling->child[!side])) {
      sibling->is_red = true;
      if (!is_red(sibling->child[side])) {
        node = parent;
        continue;
      }
      rotate(tree, sibling, !side);
      sibling = sibling->parent;
    }
#if BUG != 3
    sibling->is_red = parent->is_red;
#endif
    parent->is_red = sibling->child[!side]->is_red = false;
    rotate(tree, parent, side);
    return;
  }
  node->is_red = false;
}

void erase(struct tree *tree, int key) {
  struct node *node = tree->root;
  while (node != NULL && node->key != key) node = node->child[key > node->key];
  if (node == NULL) return;
  if (node->child[LEFT] != NULL && node->child[RIGHT] != NULL) {
    struct node *successor = node->child[RIGHT];
    while (successor->child[LEFT] != NULL) successor = successor->child[LEFT];
    node->key = successor->key;
    node = successor;
  }
  struct node *child = node->child[node->child[LEFT] == NULL];
  if (child != NULL) child->is_red = false;
  else if (!node->is_red) add_black(tree, node);
  replace(tree, node, child);
  free(node);
}
