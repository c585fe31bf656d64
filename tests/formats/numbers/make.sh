#!/usr/bin/env bash
# Stores a data folder and result tables that the first release made, from that release's binary.
# It has two nights of the project beside this file. Its key and token guard nothing.
set -euo pipefail
here=$(realpath "$(dirname "$0")")
rota=$(realpath "$1")
work=$(mktemp -d)
cd "$work"

"$rota" serve --listen 127.0.0.1:0 --data data 2>log &
daemon=$!
trap 'kill $daemon 2>/dev/null || true; rm -rf "$work"' EXIT
until grep -qs 'listening on' log; do
  kill -0 $daemon || { cat log >&2 && exit 1; }
  sleep 0.2
done
ROTA_URL=$(grep -o 'listening on .*' log | cut -d' ' -f3)
ROTA_TOKEN=$(cat data/admin.token)
export ROTA_URL ROTA_TOKEN
"$rota" tenant add shop
"$rota" source add shop/db --engine embedded
"$rota" exec shop/db "
  create table kept.o (ds text, id int, paid text, shop int, amount int, cents bigint);
  create table kept.edited (ds text, id int, amount int, version int);
  create table kept.shop (id int, city text, rent int);
  insert into kept.shop values (1, 'Oslo', 10);
  insert into kept.o values ('20250301', 1, '2025-03-01', 1, 100, 10);
  insert into kept.edited values ('20250301', 1, 100, 1), ('20250301', 2, 40, 2)"
"$rota" apply "$here" --yes
night() {
  "$rota" report shop/dw/load success --date "$1"
  "$rota" backfill 'shop/dw/*' --date "$1" --yes --wait
}
night 2025-03-01
# The release misses both the late row and the deleted one.
"$rota" exec shop/db "
  insert into kept.o values ('20250302', 2, '2025-03-01', 1, 50, 20);
  delete from kept.edited where id = 2;
  insert into kept.edited values ('20250302', 3, 1, 3)"
night 2025-03-02
kill $daemon
wait $daemon
tar --create --gzip --owner=0 --group=0 --file "$here/m001_initial.tar.gz" data
