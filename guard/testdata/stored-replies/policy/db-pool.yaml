policy_id: db-pool
policy_version: 3
owner: dba@example.com
target: {resource: db-pool-prod, environment: production, tools: [scale_pool]}
intent: {text: Size the pool}
read: {http: "GET http://127.0.0.1:43343/"}
write: {http: "PUT http://127.0.0.1:43343/", headers: {If-Match: "${etag}"}, body: "${state}", timeout: 1s,
  refused: {reply: conflict}}
allow: [{op: replace, path: /pool_max, value: {type: integer, minimum: 8, maximum: 64}}]
postcondition: {pool_is_requested: {path: /pool_max, is: requested}}
settle: {timeout: 1s, every: 100ms, stable: 2}
evidence: {sources: ["metric:pool-*", "runbook:pool-*"], max_age: 2h}
approval: {by: [dba@example.com], per: candidate, ttl: 1h, always: [/pool_max]}
only: [/pool_max]
