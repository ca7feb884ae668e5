policy_id: db-pool
policy_version: 3
owner: dba@example.com
target: {resource: db-pool-prod, environment: production, tools: [scale_pool]}
intent: {text: Keep enough connections for the traffic}
read: {run: [agentops, guard, demo-database, db.json]}
write: {run: [agentops, guard, demo-database, db.json, "${/pool_max}"]}
allow: [{op: replace, path: /pool_max, value: {type: integer, minimum: 8, maximum: 64}}]
postcondition: {pool_is_requested: {path: /pool_max, is: requested}}
settle: {timeout: 500ms, every: 100ms, stable: 2}
evidence: {sources: ["metric:pool-*", "runbook:pool-*"], max_age: 24h}
approval: {by: [dba@example.com], per: candidate, ttl: 1h}
notify: {run: ["true"]}
only: [/pool_max]
