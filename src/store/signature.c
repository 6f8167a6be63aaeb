#include "store/signature.h"

#include <string.h>

/* A substring, or else a regular expression. */
typedef struct {
    char *text;
    GRegex *regex;
} TextMatch;

enum { LESS = 1, EQUAL = 2, GREATER = 4 };

typedef struct {
    unsigned orders; /* those that match; none, to match the want of a number */
    guint64 value;
} NumberMatch;

typedef enum { SOURCE_OUTPUT = 1, SOURCE_LOG = 2, SOURCE_REPORT = 4, SOURCE_TEST = 8 } Source;

typedef struct SignatureSymptom SignatureSymptom;
struct SignatureSymptom {
    bool (*matches)(const SignatureSymptom *symptom, const CrashInfo *info);
    GArray *texts; /* TextMatch */
    NumberMatch number;
    unsigned sources;
};

struct Signature {
    GArray *symptoms;
    json_t *document;
};

/* Matching */

static const TextMatch *text_of(const SignatureSymptom *symptom, guint index) {
    return &g_array_index(symptom->texts, TextMatch, index);
}

static bool text_matches(const TextMatch *match, const char *text) {
    if (match->regex) return g_regex_match(match->regex, text, 0, NULL);
    return strstr(text, match->text) != NULL;
}

/* Where quarrel names a frame by its module and offset, gdb, and so a signature, says "??". */
static bool frame_matches(const TextMatch *match, const char *frame) {
    return text_matches(match, frame) || (strstr(frame, "+0x") && text_matches(match, "??"));
}

static bool number_matches(NumberMatch match, guint64 value) {
    return match.orders & (value < match.value ? LESS : value > match.value ? GREATER : EQUAL);
}

static bool match_lines(const SignatureSymptom *symptom, const CrashInfo *info) {
    GStrv sources[] = {info->output, info->log, info->report, info->test};
    for (size_t i = 0; i < G_N_ELEMENTS(sources); i++)
        for (GStrv line = sources[i]; (symptom->sources >> i & 1) && *line; line++)
            if (text_matches(text_of(symptom, 0), *line)) return true;
    return false;
}

static bool match_frame(const SignatureSymptom *symptom, const CrashInfo *info) {
    for (size_t i = 0; info->stack[i]; i++)
        if (number_matches(symptom->number, i) &&
            frame_matches(text_of(symptom, 0), info->stack[i]))
            return true;
    return false;
}

/* Tracks every depth that the names so far can reach, so that wildcards never backtrack. */
static bool match_frames(const SignatureSymptom *symptom, const CrashInfo *info) {
    guint depth = g_strv_length(info->stack);
    g_autofree bool *reached = g_new0(bool, depth + 1);
    reached[0] = true;
    for (guint n = 0; n < symptom->texts->len; n++) {
        const TextMatch *name = text_of(symptom, n);
        if (g_str_equal(name->text, "???")) {
            for (guint i = 1; i <= depth; i++) reached[i] |= reached[i - 1];
        } else if (g_str_equal(name->text, "?")) {
            for (guint i = depth; i > 0; i--) reached[i] |= reached[i - 1];
        } else {
            for (guint i = depth; i > 0; i--)
                reached[i] = reached[i - 1] && frame_matches(name, info->stack[i - 1]);
            reached[0] = false;
        }
    }
    return memchr(reached, true, depth + 1) != NULL;
}

static bool match_size(const SignatureSymptom *symptom, const CrashInfo *info) {
    return number_matches(symptom->number, g_strv_length(info->stack));
}

static bool match_address(const SignatureSymptom *symptom, const CrashInfo *info) {
    if (!info->address) return !symptom->number.orders;
    return number_matches(symptom->number, g_ascii_strtoull(info->address, NULL, 16));
}

static bool match_instruction(const SignatureSymptom *symptom, const CrashInfo *info) {
    for (guint i = 0; info->instruction && i < symptom->texts->len; i++)
        if (!text_matches(text_of(symptom, i), info->instruction)) return false;
    return info->instruction != NULL;
}

static bool allows(const Signature *signature, const char *key, const char *name) {
    const json_t *list = json_object_get(signature->document, key);
    for (size_t i = 0; i < json_array_size(list); i++)
        if (g_strcmp0(json_string_value(json_array_get(list, i)), name) == 0) return true;
    return !json_is_array(list);
}

static bool shows_symptoms(const Signature *signature, const CrashInfo *info) {
    for (guint i = 0; i < signature->symptoms->len; i++) {
        const SignatureSymptom *symptom = &g_array_index(signature->symptoms, SignatureSymptom, i);
        if (!symptom->matches(symptom, info)) return false;
    }
    return true;
}

/* A signature may be written from a finding's own stack, or made by the server from its reading. */
static bool shows_symptoms_to_server(const Signature *signature, CrashInfo info) {
    info.stack = info.server_stack;
    info.address = info.server_address;
    return info.stack && shows_symptoms(signature, &info);
}

bool signature_matches(const Signature *signature, const CrashInfo *info) {
    return (shows_symptoms(signature, info) || shows_symptoms_to_server(signature, *info)) &&
           allows(signature, "products", info->product) &&
           allows(signature, "platforms", info->platform) &&
           allows(signature, "operatingSystems", info->os);
}

/* Parsing */

static bool add_text(SignatureSymptom *symptom, const json_t *value, const char *key,
                     GError **error) {
    const char *text =
        json_string_value(json_is_object(value) ? json_object_get(value, "value") : value);
    if (!text) return error_set(error, "\"%s\" needs a string", key);
    const char *type = json_text_at(value, "matchType");
    bool slashed =
        json_is_string(value) && strlen(text) > 1 && *text == '/' && g_str_has_suffix(text, "/");
    bool is_regex = slashed || g_ascii_strcasecmp(type, "pcre") == 0;
    if (!is_regex && *type && g_ascii_strcasecmp(type, "contains") != 0)
        return error_set(error, "\"matchType\" must be contains or pcre");
    TextMatch match = {.text = slashed ? g_strndup(text + 1, strlen(text) - 2) : g_strdup(text)};
    if (is_regex) match.regex = g_regex_new(match.text, 0, 0, error);
    g_array_append_val(symptom->texts, match);
    return !is_regex || match.regex;
}

static bool add_member(SignatureSymptom *symptom, const json_t *object, const char *key,
                       GError **error) {
    return add_text(symptom, json_object_get(object, key), key, error);
}

static bool add_list(SignatureSymptom *symptom, const json_t *object, const char *key,
                     GError **error) {
    const json_t *list = json_object_get(object, key);
    if (!json_is_array(list)) return error_set(error, "\"%s\" needs a list", key);
    for (size_t i = 0; i < json_array_size(list); i++)
        if (!add_text(symptom, json_array_get(list, i), key, error)) return false;
    return true;
}

static bool set_number(SignatureSymptom *symptom, const json_t *object, const char *key,
                       GError **error) {
    static const struct {
        const char *sign;
        unsigned orders;
    } operators[] = {{"==", EQUAL}, {"<=", LESS | EQUAL}, {">=", GREATER | EQUAL},
                     {"<", LESS},   {">", GREATER},       {"", EQUAL}};
    const json_t *value = json_object_get(object, key);
    const char *text = json_string_value(value);
    NumberMatch *number = &symptom->number;
    *number = (NumberMatch){.orders = text ? 0 : EQUAL, .value = json_integer_value(value)};
    if (json_is_integer(value) || (text && !*text)) return true;
    if (text) {
        size_t i = 0;
        while (!g_str_has_prefix(text, operators[i].sign)) i++;
        number->orders = operators[i].orders;
        g_autofree char *digits = g_strstrip(g_strdup(text + strlen(operators[i].sign)));
        bool hex = g_str_has_prefix(digits, "0x");
        if (g_ascii_string_to_unsigned(digits + (hex ? 2 : 0), hex ? 16 : 10, 0, G_MAXUINT64,
                                       &number->value, NULL))
            return true;
    }
    return error_set(error, "\"%s\" needs a number, or a comparison such as \"< 0x100\"", key);
}

static bool parse_output(SignatureSymptom *symptom, const json_t *object, GError **error) {
    g_autofree char *source = g_ascii_strdown(json_text_at(object, "src"), -1);
    if (!*source) symptom->sources = SOURCE_OUTPUT | SOURCE_LOG | SOURCE_REPORT;
    if (g_str_equal(source, "stdout")) symptom->sources = SOURCE_OUTPUT;
    if (g_str_equal(source, "stderr")) symptom->sources = SOURCE_LOG;
    if (g_str_equal(source, "crashdata")) symptom->sources = SOURCE_REPORT;
    if (!symptom->sources) return error_set(error, "\"src\" must be stdout, stderr or crashdata");
    return add_member(symptom, object, "value", error);
}

static bool parse_test(SignatureSymptom *symptom, const json_t *object, GError **error) {
    symptom->sources = SOURCE_TEST;
    return add_member(symptom, object, "value", error);
}

static bool parse_frame(SignatureSymptom *symptom, const json_t *object, GError **error) {
    symptom->number = (NumberMatch){.orders = EQUAL, .value = 0};
    return add_member(symptom, object, "functionName", error) &&
           (!json_object_get(object, "frameNumber") ||
            set_number(symptom, object, "frameNumber", error));
}

static bool parse_frames(SignatureSymptom *symptom, const json_t *object, GError **error) {
    return add_list(symptom, object, "functionNames", error);
}

static bool parse_size(SignatureSymptom *symptom, const json_t *object, GError **error) {
    return set_number(symptom, object, "size", error);
}

static bool parse_address(SignatureSymptom *symptom, const json_t *object, GError **error) {
    return set_number(symptom, object, "address", error);
}

static bool parse_instruction(SignatureSymptom *symptom, const json_t *object, GError **error) {
    if (json_object_get(object, "registerNames") &&
        !add_list(symptom, object, "registerNames", error))
        return false;
    if (symptom->texts->len && !json_object_get(object, "instructionName")) return true;
    return add_member(symptom, object, "instructionName", error);
}

static const struct {
    const char *name;
    bool (*parse)(SignatureSymptom *symptom, const json_t *object, GError **error);
    bool (*matches)(const SignatureSymptom *symptom, const CrashInfo *info);
} symptom_types[] = {
    {"output", parse_output, match_lines},
    {"testcase", parse_test, match_lines},
    {"stackFrame", parse_frame, match_frame},
    {"stackFrames", parse_frames, match_frames},
    {"stackSize", parse_size, match_size},
    {"crashAddress", parse_address, match_address},
    {"instruction", parse_instruction, match_instruction},
};

static void clear_text(void *element) {
    TextMatch *match = element;
    g_free(match->text);
    g_clear_pointer(&match->regex, g_regex_unref);
}

static void clear_symptom(void *element) {
    g_array_unref(((SignatureSymptom *)element)->texts);
}

static bool add_symptom(Signature *signature, const json_t *object, GError **error) {
    const char *type = json_text_at(object, "type");
    for (size_t i = 0; i < G_N_ELEMENTS(symptom_types); i++) {
        if (!g_str_equal(type, symptom_types[i].name)) continue;
        SignatureSymptom symptom = {.matches = symptom_types[i].matches,
                                    .texts = g_array_new(FALSE, FALSE, sizeof(TextMatch))};
        g_array_set_clear_func(symptom.texts, clear_text);
        bool parsed = symptom_types[i].parse(&symptom, object, error);
        g_array_append_val(signature->symptoms, symptom);
        return parsed;
    }
    return error_set(error, "\"%s\" is not a type of symptom", type);
}

Signature *signature_parse(const char *text, GError **error) {
    json_error_t problem;
    g_autoptr(Signature) signature = g_new(Signature, 1);
    signature->symptoms = g_array_new(FALSE, FALSE, sizeof(SignatureSymptom));
    g_array_set_clear_func(signature->symptoms, clear_symptom);
    signature->document = json_loads(text, 0, &problem);
    const json_t *symptoms = json_object_get(signature->document, "symptoms");
    if (!signature->document) {
        error_set(error, "line %d: %s", problem.line, problem.text);
        return NULL;
    }
    if (!json_array_size(symptoms)) {
        error_set(error, "a signature needs a list of \"symptoms\"");
        return NULL;
    }
    for (size_t i = 0; i < json_array_size(symptoms); i++)
        if (!add_symptom(signature, json_array_get(symptoms, i), error)) return NULL;
    return g_steal_pointer(&signature);
}

void signature_free(Signature *signature) {
    g_array_unref(signature->symptoms);
    json_decref(signature->document);
    g_free(signature);
}
