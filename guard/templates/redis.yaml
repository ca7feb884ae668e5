# Three settings of a Redis server, version 7 or later, changed with CONFIG SET.
#
# 1. In read and write, name your server. Its password comes from REDISCLI_AUTH.
# 2. Put your own names under owner and approval.by.
# 3. Try it: agentops guard show redis
#
# To guard another setting, add it to only, write and allow. Redis gives every value as text, and sizes in bytes.
# A change lasts until Redis restarts, unless someone runs CONFIG REWRITE.
policy_id: redis
policy_version: 1 # raise it for every edit; comments do not count
owner: cache@example.com
target: {resource: redis, environment: production, tools: [config_set]}
intent: {text: Tune Redis for its present load}

read:
  run: [redis-cli, -h, 127.0.0.1, -p, "6379", -e, --json, CONFIG, GET, "*"]
  env: [REDISCLI_AUTH]
write:
  run: [redis-cli, -h, 127.0.0.1, -p, "6379", -e, CONFIG, SET,
        maxmemory, "${/maxmemory}", maxmemory-policy, "${/maxmemory-policy}", timeout, "${/timeout}"]
  env: [REDISCLI_AUTH]
  refused: {reply: '^(ERR CONFIG SET failed|NOAUTH|NOPERM|Could not connect)'} # CONFIG SET changes all or nothing

# The read also has requirepass and masterauth. Nothing but these paths reaches an agent or a receipt.
only: [/maxmemory, /maxmemory-policy, /timeout, /appendonly, /protected-mode]
controls: [/appendonly, /protected-mode]
allow:
  - {op: replace, path: /maxmemory, value: {type: string, pattern: "^[1-9][0-9]{8,9}$"}} # 100 MB to 10 GB
  - {op: replace, path: /maxmemory-policy, value: {enum: [noeviction, volatile-lru, allkeys-lru, allkeys-lfu]}}
  - {op: replace, path: /timeout, value: {type: string, pattern: "^(0|[1-9][0-9]{1,3})$"}} # seconds
postcondition:
  settings_are_live: {path: "", is: requested}
settle: {timeout: 2s, every: 200ms, stable: 2}

evidence: {sources: ["metric:*", "log:*", "runbook:*"], max_age: 1h}
approval:
  by: [cache@example.com]
  per: candidate
  ttl: 1h
  always: [/maxmemory, /maxmemory-policy] # these can evict keys, so even with "per: policy" a person signs
