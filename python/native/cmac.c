/* CMAC of a message in pieces, from the library's CMAC of a whole one.
 *
 * Up to its last block CMAC is CBC. So all but the end of the message goes through CBC, and the
 * chaining value is XORed into the first block of that end, whose CMAC is then the message's.
 */
#include "native.h"

enum { BLOCK = FASTARIA_BLOCK_SIZE, HELD = 4096 };

struct cmac {
    fastaria_key key;
    uint8_t chain[BLOCK];
    size_t len;
    uint8_t end[HELD]; /* has a block or more, once any has gone through CBC */
};

static const fa_py_kind cmac_kind = {.size = sizeof(struct cmac)};

/* From a key, or a copy of another. */
static PyObject *cmac(FA_PY_MODULE, PyObject *args)
{
    PyObject *source;
    int is_copy;
    if (!PyArg_ParseTuple(args, "Op", &source, &is_copy))
        return NULL;
    void *made;
    const fa_py_kind *kind = is_copy ? &cmac_kind : &fa_py_key;
    const void *start = fa_py_pointer(source, kind);
    PyObject *handle = start ? fa_py_new(&cmac_kind, &made) : NULL;
    if (handle)
        memcpy(made, start, kind->size);
    return handle;
}

static int absorb(struct cmac *mac, const uint8_t *data, size_t len)
{
    for (size_t taken; len > 0; data += taken, len -= taken) {
        if (mac->len == HELD) {
            const int code =
                fastaria_cbc_encrypt(&mac->key, mac->chain, mac->end, mac->end, HELD - BLOCK);
            if (code != FASTARIA_OK)
                return code;
            memcpy(mac->end, mac->end + HELD - BLOCK, BLOCK);
            mac->len = BLOCK;
        }
        taken = Py_MIN(len, HELD - mac->len);
        memcpy(mac->end + mac->len, data, taken);
        mac->len += taken;
    }
    return FASTARIA_OK;
}

static PyObject *cmac_update(FA_PY_MODULE, PyObject *args)
{
    FA_PY_VIEW(in);
    PyObject *handle, *data;
    if (!PyArg_ParseTuple(args, "OO", &handle, &data) || !fa_py_read(&in, data, "data"))
        return NULL;
    struct cmac *mac = fa_py_pointer(handle, &cmac_kind);
    if (!mac)
        return NULL;
    PyThreadState *state = fa_py_pause(handle, in.len);
    const int code = absorb(mac, in.data, in.len);
    fa_py_resume(handle, state);
    return fa_py_done(code);
}

/* Returns the tag, or verifies the one that is given. Either wipes the state. */
static PyObject *cmac_final(FA_PY_MODULE, PyObject *args)
{
    FA_PY_VIEW(tag);
    PyObject *handle, *expected = NULL;
    Py_ssize_t len;
    if (!PyArg_ParseTuple(args, "On|O", &handle, &len, &expected) ||
        !(expected ? fa_py_read(&tag, expected, "signature")
                   : fa_py_room(&tag, Py_None, 0, (size_t)len)))
        return NULL;
    struct cmac *mac = fa_py_pointer(handle, &cmac_kind);
    if (!mac)
        return NULL;

    for (size_t i = 0; i < BLOCK; i++)
        mac->end[i] ^= mac->chain[i];
    int code = FASTARIA_ERR_AUTH;
    if (!expected)
        code = fastaria_cmac(&mac->key, mac->end, mac->len, tag.data, tag.len);
    else if (tag.len == (size_t)len)
        code = fastaria_cmac_verify(&mac->key, mac->end, mac->len, tag.data, tag.len);
    fastaria_wipe(mac, sizeof *mac);
    return code == FASTARIA_OK && !expected ? fa_py_result(&tag, tag.len) : fa_py_done(code);
}

PyMethodDef fa_py_cmac_functions[] = {
    FA_PY_FUNCTION(cmac),
    FA_PY_FUNCTION(cmac_update),
    FA_PY_FUNCTION(cmac_final),
    {0},
};
