// CBMC's primitives, as its manual describes them, and what `syntax/cprover` turns contracts into.

// An arbitrary pointer has no object here, though it might have any, so nothing can be said of its object.
const void *__mc_with_known_object(const void *pointer) {
    if (__mc_same_object(pointer, (void *)0) && __mc_object_offset(pointer) != 0)
        __mc_unsupported("a question about the object of an arbitrary pointer");
    return pointer;
}

size_t __CPROVER_OBJECT_SIZE(const void *pointer) { return __mc_object_size(__mc_with_known_object(pointer)); }
size_t __CPROVER_POINTER_OFFSET(const void *pointer) { return __mc_object_offset(__mc_with_known_object(pointer)); }
// An object is known by its start.
char *__CPROVER_POINTER_OBJECT(const void *pointer) { return (char *)pointer - __CPROVER_POINTER_OFFSET(pointer); }
_Bool __CPROVER_same_object(const void *first, const void *second) {
    return __mc_same_object(__mc_with_known_object(first), __mc_with_known_object(second));
}
_Bool __CPROVER_DYNAMIC_OBJECT(const void *pointer) { return __mc_is_heap_block(__CPROVER_POINTER_OBJECT(pointer)); }
_Bool __CPROVER_pointer_in_range(const void *least, const void *pointer, const void *greatest) {
    if (!__CPROVER_same_object(least, pointer) || !__CPROVER_same_object(pointer, greatest))
        return 0;
    size_t offset = __mc_object_offset(pointer);
    return __mc_object_offset(least) <= offset && offset <= __mc_object_offset(greatest);
}

// For an arbitrary pointer, a run may rest on a negative answer, and a proof covers both.
_Bool __CPROVER_r_ok(const void *pointer, size_t count) {
    size_t size = __mc_object_size(pointer), offset = __mc_object_offset(pointer);
    if (size != 0)
        return (offset <= size) & (count <= size - offset);
    if (__mc_same_object(pointer, (void *)0))
        return offset != 0 && __mc_choose_bit() && __mc_approximate_int();
    return count == 0 && __mc_is_heap_block(pointer);
}
_Bool __CPROVER_w_ok(const void *pointer, size_t count) {
    return __CPROVER_r_ok(pointer, count) && !__mc_is_read_only(pointer);
}
_Bool __CPROVER_rw_ok(const void *pointer, size_t count) { return __CPROVER_w_ok(pointer, count); }

void __CPROVER_havoc_slice(void *start, size_t size) { __VERIFIER_nondet_memory(start, size); }
void __CPROVER_havoc_object(void *pointer) {
    __VERIFIER_nondet_memory(__CPROVER_POINTER_OBJECT(pointer), __mc_object_size(pointer));
}
// An array is here all that lies in the pointer's object.
size_t __mc_whole_array(const void *start) {
    if (__mc_object_offset(start) != 0 || __mc_object_size(start) == 0)
        __mc_unsupported("an operation on an array that is not a whole object");
    return __mc_object_size(start);
}
void __mc_copy_array(void *to, const void *from, size_t size) {
    if (!__CPROVER_w_ok(to, size) || !__CPROVER_r_ok(from, size))
        __mc_unsupported("a copy between arrays that do not fit each other");
    __mc_copy(to, from, size);
}
void __CPROVER_array_copy(void *to, const void *from) { __mc_copy_array(to, from, __mc_whole_array(to)); }
void __CPROVER_array_replace(void *to, const void *from) { __mc_copy_array(to, from, __mc_whole_array(from)); }
_Bool __CPROVER_array_equal(const void *first, const void *second) {
    size_t size = __mc_whole_array(first);
    return size == __mc_whole_array(second) && !memcmp(first, second, size);
}
void __builtin_mc_array_set(char *start, const void *element, size_t element_size) {
    size_t size = __mc_whole_array(start);
    if (element_size == 1)
        __mc_fill(start, *(const char *)element, size);
    for (size_t offset = 0; element_size > 1 && size - offset >= element_size; offset += element_size)
        __mc_copy(start + offset, element, element_size);
}
void *__CPROVER_allocate(size_t size, _Bool is_zeroed) {
    __VERIFIER_assume(size <= ~0UL >> 1);
    void *block = __mc_allocate_on_heap(size);
    if (is_zeroed)
        __mc_fill(block, 0, size);
    return block;
}

// These only say what to report.
void __CPROVER_cover(_Bool condition) {}
void __CPROVER_input(const char *name, ...) {}
void __CPROVER_output(const char *name, ...) {}
void __CPROVER_printf(const char *format, ...) {}

// The calls of uninterpreted functions so far. Once there is no more room, a result is not known.
unsigned long long __mc_called[64];
unsigned long long __mc_firsts[64];
unsigned long long __mc_seconds[64];
unsigned long long __mc_thirds[64];
unsigned long long __mc_results[64];
unsigned __mc_calls;
unsigned long long __mc_uninterpreted(unsigned function, unsigned long long first, unsigned long long second,
                                      unsigned long long third) {
    for (unsigned i = 0; i < __mc_calls; i++)
        if ((__mc_called[i] == function) & (__mc_firsts[i] == first) & (__mc_seconds[i] == second) & (__mc_thirds[i] == third))
            return __mc_results[i];
    if (__mc_calls == 64)
        return (unsigned long long)__mc_approximate_int() << 32 | (unsigned)__mc_approximate_int();
    unsigned i = __mc_calls++;
    __mc_called[i] = function, __mc_firsts[i] = first, __mc_seconds[i] = second, __mc_thirds[i] = third;
    return __mc_results[i] = __mc_choose_wide();
}
unsigned long long __mc_choose_wide(void);

// Functions of one byte have a row each in a table of arbitrary results, which spares proofs the search through the calls.
unsigned long long __mc_table[64 << 8];
_Bool __mc_has_table;
unsigned long long __mc_tabulated(unsigned row, unsigned char argument) {
    if (!__mc_has_table)
        __VERIFIER_nondet_memory(__mc_table, sizeof __mc_table), __mc_has_table = 1;
    return __mc_table[row << 8 | argument];
}

void __builtin_mc_contract(_Bool holds, const char *fault);
void __builtin_mc_assuming(const char *sentence);
_Bool __builtin_mc_unknown(void) { return __mc_approximate_int(); }
long long __builtin_mc_any(void) { return __mc_choose_wide(); }
_Bool __builtin_mc_choose(void) { return __mc_choose_bit(); }
void *__builtin_mc_either(const void *first, const void *second) { return (void *)(__mc_choose_bit() ? first : second); }
void __builtin_mc_unreadable_contract(void) { __mc_unsupported("a contract for variable or unnamed parameters"); }

// Any one of the statics that the function can reach.
void *__mc_static;
void __builtin_mc_note_static(const void *object) { __mc_static = __builtin_mc_either(__mc_static, object); }
void *__builtin_mc_some_static(void) {
    __mc_assuming("what a function with a contract reads is initialised, and it leaves the library's state as it is");
    void *object = __mc_static;
    __mc_static = 0;
    return object;
}

// Any one byte that exists before the call. `lower/finish/frames.rs` checks writes and frees against the latter two.
char *__mc_some_byte;
char *__mc_unassignable;
char *__mc_unfreeable;
void __builtin_mc_make_arbitrary(const void *object, size_t size) {
    // An arbitrary pointer leads only to objects whose addresses have been taken as numbers.
    __mc_output((size_t)object);
    __VERIFIER_nondet_memory((void *)object, size);
    size_t offset = __mc_choose();
    if (offset < size && __mc_choose_bit())
        __mc_some_byte = (char *)object + offset;
}
void *__builtin_mc_new(size_t size) {
    void *block = __CPROVER_allocate(size, 0);
    __builtin_mc_make_arbitrary(block, size);
    return block;
}
// For each valid pointer of a precondition there is a block, so one without an object stands for nothing more.
void __builtin_mc_make_room(void) { __builtin_mc_new(__mc_choose()); }
_Bool __builtin_mc_has_object(const void *pointer) { return !__mc_same_object(pointer, (void *)0); }
_Bool __builtin_mc_is_block(const void *pointer, size_t size) {
    return __mc_is_heap_block(pointer) && __mc_object_size(pointer) >= size;
}
void __builtin_mc_watch(void) { __mc_unassignable = __mc_unfreeable = __mc_some_byte; }
void __builtin_mc_stop_watching(void) { __mc_unassignable = __mc_unfreeable = 0; }
void __builtin_mc_may_assign(const void *start, size_t size) {
    if (__mc_same_object(start, __mc_unassignable) && __mc_object_offset(__mc_unassignable) - __mc_object_offset(start) < size)
        __mc_unassignable = 0;
}
void __builtin_mc_may_free(const void *block, size_t is_listed) {
    if (__mc_same_object(block, __mc_unfreeable))
        __mc_unfreeable = 0;
}

void __builtin_mc_stand_in(void) {
    if (__mc_links("__errno_location") && __mc_choose_bit())
        __mc_errno = __mc_choose();
}
void __builtin_mc_assign(void *start, size_t size) {
    if (size != 0)
        __VERIFIER_nondet_memory(start, size);
}
void __builtin_mc_free(void *block, size_t is_listed) {
    if (__mc_choose_bit())
        free(block);
}
