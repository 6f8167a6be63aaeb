/* Rewrites a script so that it runs behind drivers/js/audit.js, which sees every error in it. */
#pragma once

#include "target/profile.h"

/* Each line that the auditor prints begins with runner_token() and "!". */
GString *js_audited(const GString *original, const Profile *profile, bool across_engines);
