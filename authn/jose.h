// libjose, whose headers do not declare their linkage.

#ifndef NOMEN_AUTHN_JOSE_H_
#define NOMEN_AUTHN_JOSE_H_

#include <jansson.h>

extern "C" {
#include <jose/b64.h>
#include <jose/cfg.h>
#include <jose/jws.h>
}

#endif  // NOMEN_AUTHN_JOSE_H_
