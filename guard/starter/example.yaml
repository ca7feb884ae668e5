# A guard policy: which patches to one target are acceptable, and what must be true afterwards.
# Remove the leading "# " from the lines below and fill them in. Until then this file allows nothing.

# policy_id: db-pool
# policy_version: 1                    # raise it for every edit; comments do not count
# owner: dba@example.com
# target: {resource: db-pool-prod, environment: production, tools: [scale_pool]}
# intent: {text: Keep enough connections for the traffic}   # or ticket: a call that returns {text, target, scope}
#
# # A call is run (an argv, with no shell), http ("GET https://...") or mcp. read returns the target as JSON.
# read: {run: [/usr/local/bin/poolctl, status, --json]}
# write: {run: [/usr/local/bin/poolctl, scale_pool], body: {max_conns: "${/pool_max}"}}
# notify: {http: "POST http://127.0.0.1:8065/hooks/ops"}    # tells people what waits for them
# ignore: [/in_use]                    # changes by itself; any other change outside the patch escalates
#
# allow:                               # anything else is denied
#   - {op: replace, path: /pool_max, value: {type: integer, minimum: 8, maximum: 64}}
# postcondition:                       # judged on a fresh read; a patched path needs an "is: requested"
#   pool_is_requested: {path: /pool_max, is: requested}
# settle: {timeout: 5s, every: 1s, stable: 2}
#
# evidence: {sources: ["metric:pool-*", "runbook:pool-*"], max_age: 30m}
# approval: {by: [dba@example.com], per: candidate, ttl: 1h}  # their keys go in control/signers
