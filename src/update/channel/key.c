#include "update/channel/key.h"

#include "base/text.h"

#include <sodium.h>
#include <stdio.h>
#include <string.h>

#define SPACE " \t\r\n"

_Static_assert(CHANNEL_KEY_SIZE == crypto_sign_PUBLICKEYBYTES, "it holds a public key");
_Static_assert(CHANNEL_KEY_SIZE == crypto_sign_SEEDBYTES, "it holds a seed");

bool channel_start(base_error *error)
{
    return sodium_init() >= 0 || base_fail(error, BASE_ERROR_INVALID_OPERATION, "libsodium cannot start");
}

bool channel_key_parse(const char *label, const char *text, const char *source, channel_key *key,
                       base_error *error)
{
    bool wants_secret = strcmp(label, CHANNEL_SECRET_LABEL) == 0;
    text = base_text_after_mark((char *)text);
    text += strspn(text, SPACE);
    if (base_after_prefix(text, wants_secret ? CHANNEL_PUBLIC_LABEL : CHANNEL_SECRET_LABEL))
        return base_fail(error, BASE_ERROR_ARGUMENT, "%s is a %s", source,
                         wants_secret ? "public key: signing takes the .key file"
                                      : "secret key, which must never ship: give the .pub file");
    const char *digits = base_after_prefix(text, label), *end;
    size_t size = 0;
    if (!digits || *digits != ' ')
        return base_fail(error, BASE_ERROR_ARGUMENT, "%s is not a key from 'graft keygen'", source);
    digits += strspn(digits, SPACE);
    if (sodium_hex2bin(key->bytes, sizeof key->bytes, digits, strlen(digits), NULL, &size, &end) != 0 ||
        size != sizeof key->bytes || end[strspn(end, SPACE)])
        return base_fail(error, BASE_ERROR_ARGUMENT, "%s is damaged: a key is %zu hexadecimal digits", source,
                         2 * sizeof key->bytes);
    return true;
}

channel_key_text channel_key_print(const char *label, const channel_key *key)
{
    channel_key_text line;
    size_t length = (size_t)snprintf(line.text, sizeof line.text, "%s ", label);
    sodium_bin2hex(line.text + length, sizeof line.text - length, key->bytes, sizeof key->bytes);
    return line;
}
