// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "module.h"

static char backend[32];
module_param_string(backend, backend, sizeof backend, 0444);
MODULE_PARM_DESC(backend, "The back end to try first. Afterwards, the one in use.");

static int __init load(void)
{
    int error = fa_choose_backend(backend);
    if (error)
        return error;
    strscpy(backend, fa_backend_at(fa_chosen_row)->name, sizeof backend);
    pr_info("using back end %s\n", backend);

    error = fa_register_cipher();
    if (error)
        return error;
    error = fa_register_skciphers();
    if (error)
        goto undo_cipher;
    error = fa_register_gcm();
    if (error)
        goto undo_skciphers;
    return 0;

undo_skciphers:
    fa_unregister_skciphers();
undo_cipher:
    fa_unregister_cipher();
    return error;
}

static void __exit unload(void)
{
    fa_unregister_gcm();
    fa_unregister_skciphers();
    fa_unregister_cipher();
}

module_init(load);
module_exit(unload);

MODULE_DESCRIPTION("Fast, constant-time ARIA, with ECB, CBC, CTR, XTS and GCM");
MODULE_LICENSE("Dual MIT/GPL");
MODULE_VERSION(FASTARIA_VERSION);
MODULE_ALIAS_CRYPTO("aria");
MODULE_ALIAS_CRYPTO("ecb(aria)");
MODULE_ALIAS_CRYPTO("cbc(aria)");
MODULE_ALIAS_CRYPTO("ctr(aria)");
MODULE_ALIAS_CRYPTO("xts(aria)");
MODULE_ALIAS_CRYPTO("gcm(aria)");
