schema_version: "2026-07-31"
id: cand-0001
agent: ops-assistant
conversation_id: conv-0001
tool: scale_pool
transport: cli
environment: production
target_resource: db-pool-prod
change_ticket: CHG-1001
requested_intent: Keep enough connections for the traffic
proposed_write: Grow the pool from 32 to 60
operation: create_draft_patch
execution_mode: draft_only
risk_level: medium
human_approval: required
idempotency_key: db-pool-prod:60
current_config_hash: HASH
proposed_diff: [{op: replace, path: /pool_max, value: 60, because: [pool-waits, pool-sizing]}]
rollback_patch: [{op: replace, path: /pool_max, value: 32}]
validation_checks: [pool_is_requested]
approved_sources: [pool-waits, pool-sizing]
evidence:
  - {kind: metric, source_id: pool-waits, claim: Requests wait for a connection, time_window: WINDOW}
  - {kind: runbook, source_id: pool-sizing, claim: Grow the pool when waits rise}
unsupported_claims: []
