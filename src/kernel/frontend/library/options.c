// `getopt` and `getopt_long`. As in glibc, operands are moved behind the options that follow them, unless the
// environment or the first letter of the specification says to stop at the first.

char *optarg = 0;
int optind = 1;
int opterr = 1;
int optopt = '?';

// The letters of the current argument that are still to come.
char *__mc_letters;
// The operands that have been passed over.
int __mc_first_operand;
int __mc_end_of_operands;

// Moves those operands behind the options that have come since.
void __mc_move_operands(char **argv) {
    for (; __mc_end_of_operands < optind; __mc_first_operand++, __mc_end_of_operands++) {
        char *option = argv[__mc_end_of_operands];
        for (int i = __mc_end_of_operands; i > __mc_first_operand; i--)
            argv[i] = argv[i - 1];
        argv[__mc_first_operand] = option;
    }
}

_Bool __mc_is_operand(const char *argument) { return argument[0] != '-' || !argument[1]; }

// Goes to the next argument that has options. Gives 0 if there is one, 1 for an operand in its turn, and else -1.
int __mc_next_argument(int argc, char **argv, char order) {
    static signed char stops = -1;
    if (stops < 0)
        stops = __mc_choose() & 1;
    if (!__mc_first_operand || __mc_end_of_operands > optind)
        __mc_end_of_operands = optind;
    if (!__mc_first_operand || __mc_first_operand > optind)
        __mc_first_operand = optind;
    if (__mc_first_operand == __mc_end_of_operands)
        __mc_first_operand = __mc_end_of_operands = optind;
    __mc_move_operands(argv);
    while (order != '+' && order != '-' && !stops && optind < argc && __mc_is_operand(argv[optind]))
        __mc_end_of_operands = ++optind;
    if (optind < argc && !strcmp(argv[optind], "--"))
        optind++, __mc_move_operands(argv), optind = __mc_end_of_operands = argc;
    if (optind >= argc)
        return optind = __mc_first_operand, -1;
    if (!__mc_is_operand(argv[optind]))
        return 0;
    return order == '-' ? optarg = argv[optind++], 1 : -1;
}

// A name may be cut short as long as all the options that begin so mean the same.
int __mc_long_option(int argc, char **argv, _Bool is_silent, const void *table, int *index) {
    const struct { const char *name; int takes; int *flag; int value; } *options = table, *found = 0, *option;
    char *name = argv[optind++] + 2;
    size_t length = strcspn(name, "=");
    _Bool is_ambiguous = 0;
    for (option = options; option->name; option++) {
        if (strncmp(option->name, name, length))
            continue;
        if (!option->name[length]) {
            found = option, is_ambiguous = 0;
            break;
        }
        is_ambiguous |= found && (found->takes != option->takes || found->flag != option->flag || found->value != option->value);
        found = found ? found : option;
    }
    if (!found || is_ambiguous)
        return optopt = 0, '?';
    if (name[length] ? !found->takes : found->takes == 1 && optind >= argc)
        return optopt = found->value, !name[length] && is_silent ? ':' : '?';
    optarg = name[length] ? name + length + 1 : found->takes == 1 ? argv[optind++] : 0;
    if (index)
        *index = found - options;
    return found->flag ? *found->flag = found->value, 0 : found->value;
}

int getopt_long(int argc, char **argv, const char *letters, const void *table, int *index) {
    char order = *letters;
    letters += order == '+' || order == '-';
    if (argc < 1)
        return -1;
    optarg = 0;
    if (optind == 0)
        optind = 1, __mc_first_operand = 0, __mc_letters = 0;
    if (!__mc_letters || !*__mc_letters) {
        int outcome = __mc_next_argument(argc, argv, order);
        if (outcome)
            return outcome;
        if (table && argv[optind][1] == '-')
            return __mc_letters = 0, __mc_long_option(argc, argv, *letters == ':', table, index);
        __mc_letters = argv[optind] + 1;
    }
    char letter = *__mc_letters++, *rest = __mc_letters, *known = strchr(letters, letter);
    optind += !*rest;
    if (!known || letter == ':' || letter == ';')
        return optopt = letter, '?';
    if (known[1] == ';' && table)
        __mc_unsupported("`W;` among the letters of getopt_long");
    if (known[1] != ':')
        return letter;
    __mc_letters = 0;
    if (*rest)
        optarg = rest, optind++;
    else if (known[2] != ':' && optind >= argc)
        return optopt = letter, *letters == ':' ? ':' : '?';
    else if (known[2] != ':')
        optarg = argv[optind++];
    return letter;
}
int getopt(int argc, char **argv, const char *letters) { return getopt_long(argc, argv, letters, 0, 0); }
