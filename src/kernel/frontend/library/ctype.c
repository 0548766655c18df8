// <ctype.h> in the C locale. Under the competition's rules a class gives the bit that glibc's table has for it.

int __mc_character(int c) {
    __mc_require(c + 1U <= 256, "an argument of a function of <ctype.h> that is neither EOF nor an unsigned char");
    return c;
}

int isupper(int c) { return __mc_character(c), __mc_any_of_sign((c - 65U < 26) * 0x100U); }
int islower(int c) { return __mc_character(c), __mc_any_of_sign((c - 97U < 26) * 0x200U); }
int isalpha(int c) { return __mc_character(c), __mc_any_of_sign(((c | 32U) - 97 < 26) * 0x400U); }
int isdigit(int c) { return __mc_character(c), __mc_any_of_sign((c - 48U < 10) * 0x800U); }
int isxdigit(int c) { return __mc_character(c), __mc_any_of_sign((c - 48U < 10 | (c | 32U) - 97 < 6) * 0x1000U); }
int isspace(int c) { return __mc_character(c), __mc_any_of_sign((c == 32 | c - 9U < 5) * 0x2000U); }
int isprint(int c) { return __mc_character(c), __mc_any_of_sign((c - 32U < 95) * 0x4000U); }
int isgraph(int c) { return __mc_character(c), __mc_any_of_sign((c - 33U < 94) * 0x8000U); }
int isblank(int c) { return __mc_character(c), __mc_any_of_sign(c == 32 | c == 9); }
int iscntrl(int c) { return __mc_character(c), __mc_any_of_sign((c + 0U < 32 | c == 127) * 2U); }
int ispunct(int c) { return __mc_character(c), __mc_any_of_sign((c - 33U < 94 & c - 48U >= 10 & (c | 32U) - 97 >= 26) * 4U); }
int isalnum(int c) { return __mc_character(c), __mc_any_of_sign((c - 48U < 10 | (c | 32U) - 97 < 26) * 8U); }
int isascii(int c) { return c + 0U < 128; }
int toascii(int c) { return c & 127; }

// glibc takes a negative char other than EOF for the unsigned one.
int tolower(int c) { return __mc_character(c) + 32U * (c - 65U < 26) + 256U * (c + 128U < 127); }
int toupper(int c) { return __mc_character(c) - 32U * (c - 97U < 26) + 256U * (c + 128U < 127); }

// The table that the macros of glibc's header read, from -128 to 255.
const unsigned short __mc_classes[384] = {
    [128 ... 159] = 2, [137] = 0x2003, [138 ... 141] = 0x2002, [160] = 0x6001, [161 ... 254] = 0xc004,
    [176 ... 185] = 0xd808, [193 ... 198] = 0xd508, [199 ... 218] = 0xc508, [225 ... 230] = 0xd608,
    [231 ... 250] = 0xc608, [255] = 2,
};

const unsigned short **__ctype_b_loc(void) {
    static const unsigned short *table = __mc_classes + 128;
    return &table;
}
