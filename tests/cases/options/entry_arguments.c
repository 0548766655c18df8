// The arguments that --entry makes.
// mc --entry total_length => TRUE
// mc --entry one_string_too_many => FALSE(valid-deref)
// mc --entry header_of => FALSE(valid-deref)
// mc --entry checked_header_of => TRUE
// mc --entry last_byte => TRUE
// mc --entry through_its_owner => FALSE(division-by-zero)
// mc --entry second_entry => TRUE
// mc --entry forwards => TRUE
// mc --entry deep_member => TRUE
// mc --entry tested_elsewhere => TRUE
// mc --entry same_letters --algo intervals => TRUE
// mc --entry same_letters --algo intervals -DEND=1 => UNKNOWN
// mc --entry same_letters -DEND=1 => FALSE(valid-deref)
#include <string.h>
#ifndef END
#define END 0
#endif

size_t total_length(const char *const *words, int count) {
    size_t total = 0;
    for (int i = 0; i < count; i++)
        total += strlen(words[i]);
    return total;
}
char one_string_too_many(const char *const *words, int count) { return count > 0 ? *words[count] : 0; }

struct header { int kind, flags; };
int header_of(const void *data, size_t size) { return ((const struct header *)data)->flags; }
int checked_header_of(const void *data, size_t size) { return size < 8 ? 0 : header_of(data, size); }

struct packet { unsigned char *payload; unsigned short total_length, length; };
int last_byte(const struct packet *packet) { return packet->length ? packet->payload[packet->length - 1] : 0; }

struct stream { struct state *state; };
struct state { struct stream *stream; unsigned step; };
unsigned through_its_owner(struct stream *stream) { return stream->state->stream != stream ? 0 : 8 / stream->state->step; }

struct entry { short code, bits; };
int second_entry(const struct entry *table) { return table[1].bits; }

struct large { char bytes[5000]; };
static void clear(void *context) { ((struct large *)context)->bytes[4999] = 0; }
void forwards(void *context) { clear(context); }

struct c { struct entry *entry; };
struct b { struct c *c; };
struct a { struct b *b; };
int deep_member(struct a *a) { return a->b->c->entry->code; }

int is_empty(struct c *c) { return !c->entry; }
int tested_elsewhere(struct c *c) { return c->entry->code; }

int same_letters(const char *a, const char *b) {
    for (; (*a | 32 * (*a >= 'A')) == (*b | 32 * (*b >= 'A')); a++, b++)
        if (*a == END)
            return 1;
    return 0;
}

// More strings than the analysis relates in pairs.
// mc --entry rename_node --algo intervals => TRUE
struct node { struct node *next, *child; char *key, *value; };
size_t rename_node(struct node *node, char *first, char *second, char *name) {
    if (node->next && node->child && node->key && node->value)
        return 0;
    node->key = first, node->key = second, node->key = name;
    return strlen(name);
}

// The length of a `void *` counts bytes, and is not that of a context before it.
// mc --entry terminate => FALSE(valid-deref)
// mc --entry absorb => TRUE
struct field { unsigned short data_size; void *data; };
int kind_in(struct field *field) { return field->data_size < 8 ? 0 : ((struct header *)field->data)->kind; }
void terminate(struct field *field) {
    if (field->data_size)
        ((char *)field->data)[field->data_size] = 0;
}
void absorb(void *sum, const unsigned char *input, size_t size) { ((struct header *)sum)->flags = size ? *input : 0; }
