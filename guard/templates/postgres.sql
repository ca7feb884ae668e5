-- The write and undo of postgres.yaml. Its standard input is one JSON object: the wanted value of each setting.
\set ON_ERROR_STOP on
CREATE TEMP TABLE request (settings json);
-- A quote and a delimiter that JSON cannot hold make COPY take the line as it is.
\copy request FROM pstdin WITH (FORMAT csv, QUOTE E'\x01', DELIMITER E'\x02')

-- After a syntax error in a configuration file, the server loads nothing and does not show what is saved.
SELECT EXISTS (SELECT FROM pg_file_settings WHERE name IS NULL) AS broken \gset
SELECT :'broken' AND NOT :undo AS refuse \gset
\if :refuse
  \warn nothing was written: a configuration file has a syntax error, which pg_file_settings shows
  \quit
\endif

-- A setting is written if it is live with another value. An undo also takes back a value that is only saved, which no
-- read can see. A write leaves such a value alone, since it is someone else's.
SELECT format('ALTER SYSTEM SET %I = %L', live.name, wanted.value)
FROM request, json_each_text(settings) AS wanted
JOIN pg_settings AS live ON live.name = wanted.key
WHERE live.reset_val <> wanted.value
   OR :'broken'
   OR :undo AND EXISTS (
     SELECT FROM pg_file_settings AS saved
     WHERE saved.name = live.name AND saved.sourcefile LIKE '%postgresql.auto.conf'
       AND saved.setting NOT IN (wanted.value, current_setting(live.name)))
\gexec

SELECT pg_reload_conf();
