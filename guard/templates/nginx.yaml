# Two settings of an nginx server, changed by writing one included file and reloading.
#
# 1. In write, name nginx.conf and a file that its http block includes. Guard's account must be able to write that
#    file and to reload nginx. The http block must not set client_max_body_size or proxy_read_timeout itself.
# 2. Create the file, with the values that you have now:
#      'POLICY_FOLDER/nginx.sh' /etc/nginx/nginx.conf /etc/nginx/conf.d/guard.conf 1 60
# 3. Put your own names under owner and approval.by.
# 4. Try it: agentops guard show nginx
#
# The file also makes nginx report its values on 127.0.0.1:8089. So read sees what is live, and not what is saved.
policy_id: nginx
policy_version: 1 # raise it for every edit; comments do not count
owner: web@example.com
target: {resource: nginx, environment: production, tools: [reload_nginx]}
intent: {text: Tune nginx for its present traffic}

read: {http: "GET http://127.0.0.1:8089/"}
write:
  run: ['POLICY_FOLDER/nginx.sh', /etc/nginx/nginx.conf, /etc/nginx/conf.d/guard.conf,
        "${/client_max_body_size_mb}", "${/proxy_read_timeout_s}"]
  refused: {exit_codes: [3]}

allow:
  - {op: replace, path: /client_max_body_size_mb, value: {type: integer, minimum: 1, maximum: 100}}
  - {op: replace, path: /proxy_read_timeout_s, value: {type: integer, minimum: 5, maximum: 300}}
postcondition:
  settings_are_live: {path: "", is: requested}
settle: {timeout: 5s, every: 500ms, stable: 2}

evidence: {sources: ["metric:*", "log:*", "runbook:*"], max_age: 1h}
approval: {by: [web@example.com], per: candidate, ttl: 1h}
