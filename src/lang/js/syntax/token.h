/* JavaScript as tokens. It takes any bytes, parsable or not, in one linear pass. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef enum {
    TOKEN_NAME, /* identifiers, keywords and #private names */
    TOKEN_NUMBER,
    TOKEN_STRING,
    TOKEN_TEMPLATE, /* a whole template, or a piece of one: `a${  }b${  }c` */
    TOKEN_REGEXP,
    TOKEN_PUNCTUATOR,
    TOKEN_COMMENT,
} JsTokenKind;

typedef struct {
    JsTokenKind kind;
    uint32_t start, end;
} JsToken;

/* An array of JsToken. White space lies between them. */
GArray *js_tokens(const char *text, size_t size);

bool js_token_is(const char *text, const JsToken *token, const char *spelling);

/* Words that cannot name a variable everywhere, `null`, `this` and `let` included. */
bool js_is_keyword(const char *word, size_t size);

static inline bool js_is_name_byte(char byte) {
    return g_ascii_isalnum(byte) || byte == '_' || byte == '$' || byte == '\\' || byte & 0x80;
}
