#!/bin/sh
# The write of nginx.yaml: nginx.sh NGINX_CONF INCLUDED_FILE BODY_SIZE_MB READ_TIMEOUT_S
# Exit code 3 means that nothing was written.
set -eu
main=$1 included=$2 body_size=$3 read_timeout=$4

for number in "$body_size" "$read_timeout"; do
  case $number in '' | *[!0-9]*) echo "not a whole number: $number" >&2; exit 3 ;; esac
done
earlier=$(cat "$included" 2>/dev/null) || earlier=

cat > "$included.new" <<CONF || exit 3
# Written by agentops guard. An edit here is lost with the next write.
client_max_body_size ${body_size}m;
proxy_read_timeout ${read_timeout}s;

server {
    listen 127.0.0.1:8089;
    access_log off;
    default_type application/json;
    return 200 '{"client_max_body_size_mb": $body_size, "proxy_read_timeout_s": $read_timeout}';
}
CONF
mv "$included.new" "$included"
if ! nginx -c "$main" -t -q; then
  printf '%s\n' "$earlier" > "$included"
  exit 3
fi
nginx -c "$main" -s reload
