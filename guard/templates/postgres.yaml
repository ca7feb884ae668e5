# Three settings of a PostgreSQL server, changed with ALTER SYSTEM and a reload.
#
# 1. In read, write and undo, name your server and a role that may run ALTER SYSTEM and pg_reload_conf(),
#    and read pg_file_settings. Its password comes from PGPASSWORD or ~/.pgpass.
# 2. Put your own names under owner and approval.by.
# 3. Try it: agentops guard show postgres
#
# To guard another setting, add it to the query, both bodies and allow. Values are in the units of pg_settings.
# A setting that needs a restart never reads as requested, so guard takes it back.
# An undo sets the earlier value with ALTER SYSTEM too, which overrides postgresql.conf until ALTER SYSTEM RESET.
policy_id: postgres
policy_version: 1 # raise it for every edit; comments do not count
owner: dba@example.com
target: {resource: postgres, environment: production, tools: [alter_system]}
intent: {text: Tune PostgreSQL for its present load}

read:
  run:
    - psql
    - -XAtw
    - host=127.0.0.1 port=5432 dbname=postgres user=postgres
    - -c
    - >-
      SELECT json_object_agg(name,
      CASE WHEN vartype IN ('integer', 'real') THEN to_json(reset_val::numeric) ELSE to_json(reset_val) END)
      FROM pg_settings
      WHERE name IN ('work_mem', 'log_min_duration_statement', 'random_page_cost', 'max_connections', 'fsync')
  env: [PGPASSWORD]
write:
  run: [psql, -XAtwq, host=127.0.0.1 port=5432 dbname=postgres user=postgres, -v, undo=false,
        -f, 'POLICY_FOLDER/postgres.sql']
  body:
    work_mem: "${/work_mem}"
    log_min_duration_statement: "${/log_min_duration_statement}"
    random_page_cost: "${/random_page_cost}"
  env: [PGPASSWORD]
  refused: {reply: '^(psql: error: connection to server|nothing was written)'}
undo:
  run: [psql, -XAtwq, host=127.0.0.1 port=5432 dbname=postgres user=postgres, -v, undo=true,
        -f, 'POLICY_FOLDER/postgres.sql']
  body:
    work_mem: "${/work_mem}"
    log_min_duration_statement: "${/log_min_duration_statement}"
    random_page_cost: "${/random_page_cost}"
  env: [PGPASSWORD]

controls: [/fsync, /max_connections]
allow:
  - {op: replace, path: /work_mem, value: {type: integer, minimum: 1024, maximum: 262144}} # kB
  - {op: replace, path: /log_min_duration_statement, value: {type: integer, minimum: -1, maximum: 60000}} # ms
  - {op: replace, path: /random_page_cost, value: {type: number, minimum: 1, maximum: 4}}
postcondition:
  settings_are_live: {path: "", is: requested}
settle: {timeout: 5s, every: 500ms, stable: 2}

evidence: {sources: ["metric:*", "log:*", "runbook:*"], max_age: 1h}
approval: {by: [dba@example.com], per: candidate, ttl: 1h}
