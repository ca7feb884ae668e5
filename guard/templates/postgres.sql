-- The write of postgres.yaml. Its standard input is one JSON object: the wanted value of each setting.
\set ON_ERROR_STOP on
CREATE TEMP TABLE request (settings json);
-- A quote and a delimiter that JSON cannot hold make COPY take the line as it is.
\copy request FROM pstdin WITH (FORMAT csv, QUOTE E'\x01', DELIMITER E'\x02')

-- A setting is written if it is live with another value, or saved with one. So an undo also takes back a value that
-- waits for a restart, which no read can see.
SELECT format('ALTER SYSTEM SET %I = %L', live.name, wanted.value)
FROM request, json_each_text(settings) AS wanted
JOIN pg_settings AS live ON live.name = wanted.key
WHERE live.reset_val <> wanted.value
   OR EXISTS (
     SELECT FROM pg_file_settings AS saved
     WHERE saved.name = live.name AND saved.sourcefile LIKE '%postgresql.auto.conf'
       AND saved.setting NOT IN (wanted.value, current_setting(live.name)))
\gexec

SELECT pg_reload_conf();
