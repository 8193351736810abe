#include "update/channel/writer.h"

#include "base/memory.h"
#include "update/channel/delta.h"

#include <sodium.h>
#include <string.h>

static void put_number(base_text *out, uint64_t number, size_t size)
{
    base_text_append_bytes(out, &number, size);
}

static void put_name(base_text *out, const char *name)
{
    put_number(out, strlen(name), 1);
    base_text_append(out, name);
}

static void put_digest(base_text *out, channel_digest digest)
{
    put_number(out, digest.size, 4);
    base_text_append_bytes(out, digest.hash, sizeof digest.hash);
}

bool channel_writer_add(channel_writer *writer, channel_file *file, base_mapping content,
                        base_mapping shipped, base_error *error)
{
    file->content = channel_digest_of(content.bytes, content.size);
    if (file->kind != CHANNEL_FILE_ADDED) file->shipped = channel_digest_of(shipped.bytes, shipped.size);
    if (file->kind != CHANNEL_FILE_KEPT) {
        uint8_t *packed = channel_pack(content, shipped, &file->packed_size, error);
        if (!packed) return false;
        base_text_append_bytes(&writer->payload, packed, file->packed_size);
        base_free(packed);
    }
    put_name(&writer->entries, file->name);
    put_number(&writer->entries, file->kind, 1);
    put_digest(&writer->entries, file->content);
    if (file->kind == CHANNEL_FILE_CHANGED) put_digest(&writer->entries, file->shipped);
    if (file->kind != CHANNEL_FILE_KEPT) put_number(&writer->entries, file->packed_size, 4);
    writer->file_count++;
    return true;
}

void channel_sign(const void *manifest, size_t size, const channel_key *secret, base_text *head)
{
    channel_key public;
    uint8_t signer[crypto_sign_SECRETKEYBYTES], signature[CHANNEL_SIGNATURE_SIZE] = {0};
    crypto_sign_seed_keypair(public.bytes, signer, secret->bytes);
    size_t start = head->length;
    base_text_append(head, CHANNEL_MAGIC);
    put_number(head, CHANNEL_FORMAT, 4);
    put_number(head, size, 4);
    base_text_append_bytes(head, public.bytes, sizeof public.bytes);
    base_text_append_bytes(head, manifest, size);
    if (!head->failed)
        crypto_sign_detached(signature, NULL, (uint8_t *)head->data + start, head->length - start, signer);
    sodium_memzero(signer, sizeof signer);
    base_text_append_bytes(head, signature, sizeof signature);
}

bool channel_writer_finish(channel_writer *writer, const channel_recipient *recipient, uint64_t version,
                           const channel_key *secret, base_text *update, base_error *error)
{
    const char *payload = base_text_string(&writer->payload);
    base_text manifest = {0};
    put_number(&manifest, version, 8);
    base_text_append_bytes(&manifest, recipient->build.bytes, sizeof recipient->build.bytes);
    put_name(&manifest, recipient->app);
    put_digest(&manifest, channel_digest_of(payload, writer->payload.length));
    put_number(&manifest, writer->file_count, 4);
    base_text_append_bytes(&manifest, base_text_string(&writer->entries), writer->entries.length);
    channel_sign(base_text_string(&manifest), manifest.length, secret, update);
    base_text_append_bytes(update, payload, writer->payload.length);

    bool has_failed = manifest.failed || writer->entries.failed || writer->payload.failed || update->failed;
    base_text_free(&manifest);
    channel_writer_free(writer);
    return !has_failed || base_fail_out_of_memory(error);
}

void channel_writer_free(channel_writer *writer)
{
    base_text_free(&writer->entries);
    base_text_free(&writer->payload);
    *writer = (channel_writer){0};
}

channel_key channel_key_generate(void)
{
    channel_key secret;
    randombytes_buf(secret.bytes, sizeof secret.bytes);
    return secret;
}

channel_key channel_key_public(const channel_key *secret)
{
    channel_key public;
    uint8_t signer[crypto_sign_SECRETKEYBYTES];
    crypto_sign_seed_keypair(public.bytes, signer, secret->bytes);
    sodium_memzero(signer, sizeof signer);
    return public;
}
